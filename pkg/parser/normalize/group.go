package normalize

import (
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// MaxGroupDepth is how deeply groups may be members of groups.
const MaxGroupDepth = 32

type group struct {
	*modelv1.Group
	declared *syntax.Group
	// of is nil if the type is unknown.
	of *modelv1.Type
	// depth counts the levels of groups from this one down, once its members are known.
	depth int
	open  bool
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
