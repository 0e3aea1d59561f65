package normalize

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/resolve"
)

// pairing is all that decides whether a named target suits a requirement.
type pairing struct {
	shape  resolve.Shape
	target *modelv1.Type
}

// targetType returns the type of the template that a requirement names, or else the type that it asks for.
func (n *normalizer) targetType(r *modelv1.Requirement) *modelv1.Type {
	if target := n.nodes[r.Target]; target != nil {
		return n.typeOf(target)
	}
	return n.scope.Type(syntax.NodeKind, r.NodeType)
}

// typeOf returns nil if the type is unknown.
func (n *normalizer) typeOf(node *syntax.Node) *modelv1.Type {
	if base := n.base(n.copyNode(node).Type); base != nil {
		return base.of
	}
	return nil
}

func (n *normalizer) isSelected(node *syntax.Node) bool {
	return node != nil && slices.Contains(n.copyNode(node).Directives, syntax.Select)
}

// checkTarget applies the resolver's rules about types to a named target.
// A selected node is left to the resolver, as it may turn out to be of a derived type.
func (n *normalizer) checkTarget(source *modelv1.Type, r *modelv1.Requirement, at *modelv1.Range) {
	node := n.nodes[r.Target]
	if node == nil || r.Relationship == nil || n.isSelected(node) {
		return
	}
	p := pairing{target: n.typeOf(node), shape: resolve.ShapeOf(&resolutionv1.Requirement{
		NodeType: r.NodeType, CapabilityType: r.CapabilityType, CapabilityName: r.CapabilityName, RelationshipType: r.Relationship.Type,
	}, source.Name)}
	objection, judged := n.objections[p]
	if !judged {
		objection = n.objection(p, source, r.Relationship.Type)
		n.objections[p] = objection
	}
	if objection != "" {
		n.scope.Slipf(diag.UnsuitableTarget, at, "%q cannot fulfil requirement %q: %s", r.Target, r.Name, objection).
			Relatedf(node.Name.Range, "the target is here")
	}
}

// objection is empty if the target suits, or if a type that would tell is unknown.
func (n *normalizer) objection(p pairing, source *modelv1.Type, relationship string) string {
	if p.target == nil {
		return ""
	}
	types := &modelv1.Types{
		Node:         map[string]*modelv1.Type{source.Name: source, p.target.Name: p.target},
		Relationship: map[string]*modelv1.Type{relationship: n.scope.Type(syntax.RelationshipKind, relationship)},
		Capability:   map[string]*modelv1.Type{},
	}
	for _, c := range p.target.Capabilities {
		if c.Type == "" {
			return ""
		}
		types.Capability[c.Type] = n.scope.Type(syntax.CapabilityKind, c.Type)
	}
	return p.shape.Objection(types, p.target.Name)
}
