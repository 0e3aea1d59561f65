package normalize

import (
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// requirements returns a node's assignments, and then the mandatory requirements that they leave out.
func (n *normalizer) requirements(base *nodeBase, node *syntax.Node) []*modelv1.Requirement {
	all := make([]*modelv1.Requirement, 0, len(node.Requirements))
	assigned := map[string]tally{}
	for _, a := range node.Requirements {
		definition := base.requirements[a.Name.Text]
		if definition == nil {
			n.diagnostics.Errorf(diag.UnknownRequirement, a.Name.Range, "%q has no requirement %q", base.of.Name, a.Name.Text).
				Suggest(a.Name.Text, maps.Keys(base.requirements))
			meant, _ := diag.Nearest(a.Name.Text, maps.Keys(base.requirements))
			assigned[meant] = tally{open: true}
			continue
		}
		assigned[definition.Name] = n.count(assigned[definition.Name], definition, a)
		r := n.requirement(definition, a)
		n.checkTarget(base.of, r, a.Node.Range)
		all = append(all, r)
	}
	// A selected node exists already, and its needs are met where it lives.
	if slices.Equal(node.Directives, []string{syntax.Select}) {
		return all
	}
	for _, definition := range base.of.Requirements {
		if lacking := n.lacking(assigned[definition.Name], definition); lacking > 0 {
			implicit := n.requirement(definition, &syntax.Requirement{Name: node.Name})
			implicit.Implicit = true
			if lacking > 1 {
				implicit.Count = value.Int(int64(lacking))
			}
			all = append(all, implicit)
		}
	}
	return all
}

func (n *normalizer) requirement(definition *modelv1.RequirementDefinition, a *syntax.Requirement) *modelv1.Requirement {
	r := &modelv1.Requirement{
		Name:           definition.Name,
		Range:          a.Name.Range,
		NodeType:       definition.NodeType,
		CapabilityType: definition.CapabilityType,
		CapabilityName: definition.CapabilityName,
		NodeFilter:     link.Both(definition.NodeFilter, a.NodeFilter),
		Relationship:   n.relationshipOf(definition, a),
		Count:          a.Count,
		Optional:       a.Optional,
		Occurrences:    a.Occurrences,
		TargetIndex:    a.Index,
		Directives:     a.Directives,
		Runtime:        a.Runtime,
	}
	n.target(r, a.Node)
	n.targetCapability(r, a.Capability)
	r.Allocation = n.allocation(r, a.Allocation)
	if a.Index != nil {
		n.checkIndex(a)
	}
	return r
}

// target reads a name that is a node template's or a node type's.
func (n *normalizer) target(r *modelv1.Requirement, name syntax.Name) {
	switch {
	case name.Text == "":
	case n.nodes[name.Text] != nil:
		r.Target = name.Text
	case n.scope.Knows(syntax.NodeKind, name.Text):
		r.NodeType = n.narrower(syntax.NodeKind, r.NodeType, name)
	case !n.scope.Incomplete():
		n.diagnostics.Errorf(diag.UnknownNode, name.Range, "there is no node template or node type %q", name.Text).
			Suggest(name.Text, n.scope.Names(syntax.NodeKind)).Suggest(name.Text, maps.Keys(n.nodes))
	}
}

// targetCapability reads a name that is a capability type's, or else that of a capability of the target.
func (n *normalizer) targetCapability(r *modelv1.Requirement, name syntax.Name) {
	switch {
	case name.Text == "":
	case n.scope.Knows(syntax.CapabilityKind, name.Text) && n.targetType(r).GetCapabilities()[name.Text] == nil:
		r.CapabilityType = n.narrower(syntax.CapabilityKind, r.CapabilityType, name)
	default:
		r.CapabilityName = name.Text
	}
}

// narrower returns whichever of the definition's type and the assignment's derives from the other.
func (n *normalizer) narrower(kind syntax.Kind, defined string, name syntax.Name) string {
	named := n.scope.Resolve(kind, name)
	switch {
	case n.scope.Derives(kind, named, defined):
	case n.scope.Derives(kind, defined, named):
		return defined
	default:
		n.scope.Slipf(diag.InvalidRefinement, name.Range, "%s %q does not derive from %q, which the requirement's definition asks for", kind, named, defined)
	}
	return named
}

// requirementOf reports a requirement that a node type, which is nil if it is unknown, does not have.
func requirementOf(t *modelv1.Type, name syntax.Name, report diag.Reporter) *modelv1.RequirementDefinition {
	r := query.Requirement(t, name.Text)
	if r == nil && t != nil {
		report(diag.UnknownRequirement, name.Range, "%q has no requirement %q", t.Name, name.Text).Suggest(name.Text, query.RequirementsOf(t))
	}
	return r
}
