package normalize

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// subject is something of a known type that an activity acts on, or a condition tests.
type subject struct {
	// name is what messages call it.
	name string
	of   *modelv1.Type
	// interfaces includes those that implement nothing.
	interfaces map[string]*modelv1.Interface
}

// subjects returns those of the node templates whose types are known.
func (m *manager) subjects(nodes []string) []subject {
	var all []subject
	for _, name := range nodes {
		if t := m.scope.Type(syntax.NodeKind, m.templates[name].Type); t != nil {
			assigned := m.copyNode(m.nodes[name]).Interfaces
			all = append(all, subject{"node " + strconv.Quote(name), t, m.scope.Interfaces(t.Name, t.Interfaces, assigned)})
		}
	}
	return all
}

func (m *manager) typeSubject(kind syntax.Kind, fullName string) []subject {
	t := m.scope.Type(kind, fullName)
	if t == nil {
		return nil
	}
	return []subject{{kind.String() + " " + strconv.Quote(fullName), t, t.Interfaces}}
}

// workflowTarget resolves the target of a step or a precondition.
func (m *manager) workflowTarget(d syntax.Target) (*modelv1.WorkflowTarget, []subject) {
	switch node, g := m.lookup(d.Name); {
	case node != nil && d.Requirement.Text != "":
		return &modelv1.WorkflowTarget{Node: node.Name, Requirement: d.Requirement.Text}, m.relationshipSubjects(node, d.Requirement)
	case node != nil:
		return &modelv1.WorkflowTarget{Node: node.Name}, m.subjects([]string{node.Name})
	case g != nil && d.Requirement.Text != "":
		m.diagnostics.Errorf(diag.InvalidTarget, d.Requirement.Range, "%q is a group, and only a node has relationships", g.Name)
	case g != nil:
		return &modelv1.WorkflowTarget{Group: g.Name}, m.subjects(g.Members)
	}
	return nil, nil
}

func (m *manager) relationshipSubjects(node *modelv1.NodeTemplate, requirement syntax.Name) []subject {
	definition := requirementOf(m.scope.Type(syntax.NodeKind, node.Type), requirement, m.diagnostics.Errorf)
	if definition == nil {
		return nil
	}
	if !slices.ContainsFunc(node.Requirements, func(r *modelv1.Requirement) bool { return r.Name == requirement.Text }) {
		m.diagnostics.Warnf(diag.InvalidTarget, requirement.Range, "node %q does not assign requirement %q, so it has no such relationship", node.Name, requirement.Text)
	}
	var all []subject
	for _, r := range node.Requirements {
		if r.Name != requirement.Text {
			continue
		}
		if t := m.scope.Relationship(r.Relationship.GetType(), definition); t != nil {
			interfaces := map[string]*modelv1.Interface{}
			maps.Copy(interfaces, t.Interfaces)
			maps.Copy(interfaces, r.Relationship.Interfaces)
			all = append(all, subject{"the " + strconv.Quote(r.Name) + " relationship of node " + strconv.Quote(node.Name), t, interfaces})
		}
	}
	return all
}

// checkAssertions reports the attributes that a condition reads and one of its subjects lacks.
// Where SELF is a single node or relationship, package check does that.
func checkAssertions(c syntax.Condition, subjects []subject, report diag.Reporter) {
	for _, name := range c.Attributes {
		i := slices.IndexFunc(subjects, func(s subject) bool {
			return s.of.Attributes[name.Text] == nil && s.of.Properties[name.Text] == nil
		})
		if i >= 0 {
			report(diag.UnknownAttribute, name.Range, "%s has no attribute %q", subjects[i].name, name.Text).
				Suggest(name.Text, maps.Keys(subjects[i].of.Properties)).Suggest(name.Text, maps.Keys(subjects[i].of.Attributes))
		}
	}
}
