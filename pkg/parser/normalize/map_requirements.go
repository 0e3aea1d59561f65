package normalize

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// mapRequirements gives each mapping its share of the requirement's relationships (2.0 section 15.5):
// a requirement's only mapping takes them all, and each of several takes one, unless it has a count.
func (m *mapper) mapRequirements(mappings []*syntax.RequirementMapping) {
	shares, rest := map[string]int{}, map[string]*modelv1.Range{}
	// taken counts the relationships mapped so far, and needed those that the topology cannot do without.
	taken, needed := map[string]uint64{}, map[string]uint64{}
	for _, d := range mappings {
		shares[d.Name.Text]++
	}
	for _, d := range mappings {
		// VNF packages expose connection points under names that their VNF type never declares.
		name, outer := d.Name.Text, requirementOf(m.outer, d.Name, m.scope.Slipf)
		mapping := &modelv1.RequirementMapping{Name: name, Range: d.Name.Range, Count: d.Count}
		if d.Count == nil && !d.Unbounded && shares[name] > 1 {
			mapping.Count = new(uint64(1))
		}
		taken[name] = sum(taken[name], mapping.GetCount())
		switch {
		case rest[name] != nil:
			m.diagnostics.Errorf(diag.InvalidMapping, d.Name.Range, "requirement %q has nothing left to map", name).
				Relatedf(rest[name], "this mapping takes all that remain")
		case d.Unbounded:
			rest[name] = d.Name.Range
		case exceeds(taken[name], outer.GetCount()):
			// Section 15.5.4 calls this rule a convenience.
			m.diagnostics.Warnf(diag.InvalidMapping, d.Name.Range, "requirement %q is mapped more often than its limit of %d", name, outer.Count.GetMax()).
				Relatedf(outer.Range, "it is defined here")
		}
		if t := m.relationshipType(outer); t != nil {
			mapping.Properties = m.scope.Assign(link.Property, t.Name, t.Properties, nil, d.Properties)
			mapping.Attributes = m.assignAttributes(t.Name, t.Attributes, t.Properties, nil, d.Attributes)
		}
		for _, port := range m.ports(d.Targets) {
			m.checkMapped(outer, port)
			mapping.Targets = append(mapping.Targets, &modelv1.MappedRequirement{Range: port.Node.Range, Node: port.Node.Text, Requirement: port.Name.Text})
		}
		m.result.Requirements = append(m.result.Requirements, mapping)
		if outer == nil || m.version1 || !slices.ContainsFunc(mapping.Targets, m.isMandatory) {
			continue
		}
		if needed[name] = sum(needed[name], max(1, mapping.GetCount())); needed[name] > outer.Count.GetMin() {
			// Section 15.5.4, rule 2. The substituted node may well have more than it must.
			m.diagnostics.Warnf(diag.InvalidMapping, d.Name.Range, "this maps requirement %q to a mandatory one, and its lower bound of %d may leave no target for that",
				name, outer.Count.GetMin()).Relatedf(outer.Range, "it is defined here")
		}
	}
}

func (m *mapper) isMandatory(target *modelv1.MappedRequirement) bool {
	return slices.ContainsFunc(m.inner[target.Node].GetRequirements(), func(r *modelv1.Requirement) bool {
		return r.Name == target.Requirement && r.Target == "" && !r.Optional
	})
}

// ports reads [a, b] as two nodes if both are selected, as a selected node's requirements are never mapped.
func (m *mapper) ports(written []syntax.Port) []syntax.Port {
	if len(written) == 1 && m.isSelected(m.nodes[written[0].Node.Text]) && m.isSelected(m.nodes[written[0].Name.Text]) {
		return []syntax.Port{{Node: written[0].Node}, {Node: written[0].Name}}
	}
	return written
}

func (m *mapper) checkMapped(outer *modelv1.RequirementDefinition, port syntax.Port) {
	t, node := m.innerType(port.Node), m.inner[port.Node.Text]
	switch {
	case t == nil:
	case port.Name.Given():
		if inner := requirementOf(t, port.Name, m.diagnostics.Errorf); inner != nil {
			m.checkDangling(node, inner, port.Name)
			m.makeRoom(node, inner, port.Name)
			m.checkRelated(outer.GetNodeType(), inner.NodeType, port.Name)
		}
	case !m.isSelected(m.nodes[node.Name]):
		m.diagnostics.Errorf(diag.InvalidMapping, port.Node.Range, "node %q is not marked %q, so it cannot stand for a requirement's target", node.Name, syntax.Select).
			Hintf("to map one of its requirements, write [%s, requirement]", node.Name)
	default:
		m.checkRelated(outer.GetNodeType(), t.Name, port.Node)
	}
}

// makeRoom gives a mapped requirement with no dangling assignment one that makes no
// relationship by itself, and says what relationship a mapped target gets.
func (m *mapper) makeRoom(node *modelv1.NodeTemplate, inner *modelv1.RequirementDefinition, name syntax.Name) {
	if !slices.ContainsFunc(node.Requirements, func(r *modelv1.Requirement) bool { return r.Name == inner.Name && r.Target == "" }) {
		r := m.requirement(inner, &syntax.Requirement{Name: name})
		r.Implicit, r.Optional, r.Count = true, true, value.Int(0)
		node.Requirements = append(slices.Clip(node.Requirements), r)
	}
}

// checkDangling reports a requirement that the topology's own targets use up (2.0 section 15.5.4, rule 1).
func (m *mapper) checkDangling(node *modelv1.NodeTemplate, inner *modelv1.RequirementDefinition, name syntax.Name) {
	var bound uint64
	var last *modelv1.Range
	for _, r := range node.Requirements {
		if count, known := knownCount(r.Count); r.Name == inner.Name && r.Target != "" && known {
			bound, last = sum(bound, count), r.Range
		}
	}
	if exceeds(sum(bound, 1), inner.Count) {
		m.scope.Slipf(diag.InvalidMapping, name.Range, "requirement %q of node %q has no room for another target", inner.Name, node.Name).
			Relatedf(last, "it is fulfilled here")
	}
}

// checkRelated reports node types that no one target could have both of.
func (m *mapper) checkRelated(outer, inner string, at syntax.Name) {
	if !m.scope.Derives(syntax.NodeKind, outer, inner) && !m.scope.Derives(syntax.NodeKind, inner, outer) {
		m.scope.Slipf(diag.InvalidMapping, at.Range, "%q needs a node of type %s, and the substituted requirement leads to one of type %s", at.Text, inner, outer)
	}
}
