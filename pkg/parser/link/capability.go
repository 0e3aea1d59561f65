package link

import (
	"cmp"
	"maps"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

type capabilityMap = map[string]*modelv1.CapabilityDefinition

func (s Scope) capabilities(inherited capabilityMap, declared []*syntax.CapabilityDefinition) capabilityMap {
	return overlay(inherited, declared, func(all capabilityMap, d *syntax.CapabilityDefinition) (string, *modelv1.CapabilityDefinition) {
		parent := all[d.Name.Text]
		if parent == nil && !d.Type.Given() {
			s.needs("type", "capability", d.Name, maps.Keys(inherited))
		}
		return d.Name.Text, s.capability(parent, d)
	})
}

func (s Scope) capability(parent *modelv1.CapabilityDefinition, d *syntax.CapabilityDefinition) *modelv1.CapabilityDefinition {
	c := &modelv1.CapabilityDefinition{
		Range:                  d.Name.Range,
		Description:            cmp.Or(d.Description, parent.GetDescription()),
		Type:                   s.narrow(syntax.CapabilityKind, parent.GetType(), d.Type, parent.GetRange(), s.diagnostics.Errorf),
		Properties:             parent.GetProperties(),
		Attributes:             parent.GetAttributes(),
		ValidSourceNodeTypes:   parent.GetValidSourceNodeTypes(),
		ValidRelationshipTypes: parent.GetValidRelationshipTypes(),
		Occurrences:            cmp.Or(d.Occurrences, parent.GetOccurrences(), &modelv1.Bounds{Min: 1}),
	}
	if t := s.unsettled(syntax.CapabilityKind, c.Type); t == nil {
		s.orphan = true
	} else if c.Type != parent.GetType() {
		before := s.unsettled(syntax.CapabilityKind, parent.GetType())
		c.Properties = rebase(c.Properties, before.GetProperties(), t.Properties)
		c.Attributes = rebase(c.Attributes, before.GetAttributes(), t.Attributes)
		if len(t.ValidSourceNodeTypes) > 0 {
			c.ValidSourceNodeTypes = t.ValidSourceNodeTypes
		}
		if len(t.ValidRelationshipTypes) > 0 {
			c.ValidRelationshipTypes = t.ValidRelationshipTypes
		}
	}
	c.Properties = s.refinements(Property, c.Type, c.Properties, d.Properties)
	c.Attributes = s.refinements(Attribute, c.Type, c.Attributes, d.Attributes)
	c.ValidSourceNodeTypes = s.resolveList(syntax.NodeKind, c.ValidSourceNodeTypes, d.ValidSourceNodeTypes)
	c.ValidRelationshipTypes = s.resolveList(syntax.RelationshipKind, c.ValidRelationshipTypes, d.ValidRelationshipTypes)
	return c
}

// rebase moves refined from the type before to the derived type after. It keeps
// the entries that differ from before's, which are the refinements.
func rebase[T any](refined, before, after map[string]*T) map[string]*T {
	if len(refined) == 0 {
		return after
	}
	all := make(map[string]*T, len(after))
	maps.Copy(all, after)
	for name, entry := range refined {
		if entry != before[name] {
			all[name] = entry
		}
	}
	return all
}
