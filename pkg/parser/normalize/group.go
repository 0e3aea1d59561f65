package normalize

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// MaxGroupDepth is how deeply groups may be members of groups.
const MaxGroupDepth = 32

// manager normalizes what manages a topology's nodes: its groups, policies and workflows.
type manager struct {
	*normalizer
	templates map[string]*modelv1.NodeTemplate
	groups    map[string]*group
	workflows map[string]*modelv1.ImperativeWorkflow
}

type group struct {
	*modelv1.Group
	declared *syntax.Group
	// of is nil if the type is unknown.
	of *modelv1.Type
	// depth counts the levels of groups from this one down, once its members are known.
	depth int
	open  bool
}

// manage adds the groups, policies and workflows to a template that has its nodes.
func (n *normalizer) manage(topology *syntax.Topology) {
	if len(topology.Groups)+len(topology.Policies)+len(topology.Workflows) == 0 {
		return
	}
	m := &manager{normalizer: n, templates: make(map[string]*modelv1.NodeTemplate, len(n.template.Nodes)), groups: map[string]*group{}}
	for _, node := range n.template.Nodes {
		m.templates[node.Name] = node
	}
	for _, d := range topology.Groups {
		m.groups[d.Name.Text] = m.group(d)
	}
	for _, d := range topology.Groups {
		g := m.groups[d.Name.Text]
		m.gather(g)
		n.template.Groups = append(n.template.Groups, g.Group)
	}
	m.addWorkflows(topology.Workflows)
	m.addPolicies(topology.Policies)
}

func (m *manager) group(d *syntax.Group) *group {
	t := m.scope.Type(syntax.GroupKind, m.scope.Resolve(syntax.GroupKind, d.Type))
	g := &group{declared: d, of: t, Group: &modelv1.Group{
		Name: d.Name.Text, Range: d.Name.Range, Description: d.Description, Metadata: d.Metadata, Type: t.GetName(),
		Properties: m.properties("group", d.Name, d.Description, t, d.Properties),
	}}
	if node := m.templates[g.Name]; node != nil {
		m.diagnostics.Warnf(diag.DuplicateName, g.Range, "group %q has the name of a node template, which a target of that name means", g.Name).
			Relatedf(node.Range, "the node template is here")
	}
	if t != nil {
		g.Attributes = m.assignAttributes(t.Name, t.Attributes, t.Properties, link.Defaults(t.Attributes), d.Attributes)
		g.Interfaces = implemented(m.scope.Interfaces(t.Name, t.Interfaces, d.Interfaces))
	}
	return g
}

// properties returns those of a group or a policy, whose type t is nil if it is unknown.
func (m *manager) properties(kind string, name syntax.Name, description string, t *modelv1.Type, assignments []syntax.Assignment) map[string]*modelv1.Value {
	if t == nil {
		for _, a := range assignments {
			m.scope.Unchecked(a)
		}
		return nil
	}
	values := m.scope.Assign(link.Property, t.Name, t.Properties, link.Defaults(t.Properties), assignments)
	owner := kind + " " + strconv.Quote(name.Text)
	// A property that doubles the keyname "description" is prose, and real 1.x files leave it out.
	if def := t.Properties["description"]; m.version1 && def.GetRequired() && def.Schema.GetType() == schema.String && values["description"] == nil {
		m.diagnostics.Warnf(diag.MissingProperty, name.Range, `%s has no value for property "description", so its own description is used, if any`, owner).
			Relatedf(def.Range, "it is required here")
		values = merged(values, map[string]*modelv1.Value{"description": value.At(value.Text(description), name.Range)})
	}
	m.scope.ReportMissing(owner, name.Range, t.Properties, link.Missing(t.Properties, values))
	return values
}

// gather works out the nodes of a group, and of the groups within it.
func (m *manager) gather(g *group) {
	if g.depth > 0 {
		return
	}
	g.depth, g.open = 1, true
	var members []string
	for _, name := range g.declared.Members {
		switch node, inner := m.lookup(name); {
		case node != nil:
			m.checkAdmitted(g.of, name, syntax.NodeKind, node.Type)
			members = append(members, node.Name)
		case inner != nil && inner.open:
			m.diagnostics.Errorf(diag.GroupCycle, name.Range, "group %q is a member of itself", name.Text)
		case inner != nil:
			m.gather(inner)
			if g.depth = max(g.depth, inner.depth+1); inner.depth == MaxGroupDepth {
				m.diagnostics.Errorf(diag.LimitExceeded, name.Range, "groups may be nested at most %d deep", MaxGroupDepth)
			}
			if inner.depth < MaxGroupDepth {
				m.checkGroupAdmitted(g.of, name, inner)
				members = append(members, inner.Members...)
			}
		}
	}
	g.Members, g.open = distinct(members), false
}

// lookup returns the node template or else the group of a name, and reports if there is neither.
func (m *manager) lookup(name syntax.Name) (*modelv1.NodeTemplate, *group) {
	if node := m.templates[name.Text]; node != nil {
		return node, nil
	}
	g := m.groups[name.Text]
	if g == nil && name.Text != "" {
		m.diagnostics.Errorf(diag.UnknownTarget, name.Range, "there is no node template or group %q", name.Text).
			Suggest(name.Text, maps.Keys(m.groups)).Suggest(name.Text, maps.Keys(m.templates))
	}
	return nil, g
}

// checkAdmitted reports a member or target, of a type, that the group or policy type t does not allow.
func (m *manager) checkAdmitted(t *modelv1.Type, name syntax.Name, kind syntax.Kind, fullName string) {
	if !m.scope.Admits(t, kind, fullName) {
		m.diagnostics.Errorf(diag.InvalidTarget, name.Range, "%q is of %s %q, which %q does not allow", name.Text, kind, fullName, t.Name).
			Hintf("it allows: %s", strings.Join(slices.Concat(t.MemberNodeTypes, t.MemberGroupTypes), ", "))
	}
}

// checkGroupAdmitted also lets a group pass whose members are all allowed.
func (m *manager) checkGroupAdmitted(t *modelv1.Type, name syntax.Name, g *group) {
	if len(t.GetMemberNodeTypes()) == 0 || slices.ContainsFunc(g.Members, func(member string) bool {
		return !m.scope.Admits(t, syntax.NodeKind, m.templates[member].Type)
	}) {
		m.checkAdmitted(t, name, syntax.GroupKind, g.Type)
	}
}

// distinct drops repeats, and keeps the order.
func distinct(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
