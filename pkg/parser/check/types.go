package check

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// typeBody checks a type's own calls, as far as it can with no template.
func (c *Checker) typeBody(kind syntax.Kind, t *modelv1.Type) {
	if t.GetRange() == nil {
		return
	}
	s := &site{self: anything(), inType: true}
	if kind == syntax.NodeKind || kind == syntax.RelationshipKind {
		s.self = &entity{typ: t, open: true, isRelationship: kind == syntax.RelationshipKind}
	}
	c.defined(s, t)
	if t.Schema != nil {
		c.clauses(s, t.Schema.Validations, &modelv1.Schema{Type: t.Name})
		c.validations(s, t.Schema.Key)
		c.validations(s, t.Schema.Entry)
	}
	c.interfaces(s, t.Interfaces)
	c.oneInterface(s, t.Interface)
	for _, capability := range t.Capabilities {
		c.defined(s, capability)
	}
	for _, r := range t.Requirements {
		within := &site{self: c.definedRelationship(s.self, r), inType: true}
		c.definitions(within, "property", r.RelationshipProperties)
		c.definitions(within, "attribute", r.RelationshipAttributes)
		c.interfaces(within, r.RelationshipInterfaces)
		c.condition(&site{self: within.self, fallback: s.self, inType: true}, "a node filter", r.NodeFilter)
	}
	for _, a := range t.Artifacts {
		c.artifact(s, a)
	}
	for _, signature := range t.Signatures {
		for _, of := range slices.Concat(signature.Arguments, signature.OptionalArguments) {
			c.validations(s, of)
		}
		c.validations(s, signature.Result)
	}
}

func (c *Checker) defined(s *site, h holder) {
	c.definitions(s, "property", h.GetProperties())
	c.definitions(s, "attribute", h.GetAttributes())
}

func (c *Checker) validations(s *site, of *modelv1.Schema) {
	if of != nil {
		c.clauses(s, of.Validations, of)
		c.validations(s, of.Key)
		c.validations(s, of.Entry)
	}
}

func (c *Checker) clauses(at *site, clauses []*modelv1.Value, tested *modelv1.Schema) {
	for _, clause := range clauses {
		if clause.GetRange() != nil && !c.settled[clause] {
			s := &site{self: anything(), inType: at.inType, inputs: at.inputs, tested: tested}
			c.condition(s, "a validation", clause)
			c.settled[clause] = true
		}
	}
}
