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

// manager normalizes what manages a topology's nodes: its groups, policies and workflows.
type manager struct {
	*normalizer
	templates map[string]*modelv1.NodeTemplate
	groups    map[string]*group
	workflows map[string]*modelv1.ImperativeWorkflow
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
	m.scope.CheckSiblings(t, values)
	m.scope.ReportMissing(owner, name.Range, t.Properties, link.Missing(t.Properties, values))
	return values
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
