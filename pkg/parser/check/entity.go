package check

import (
	"cmp"
	"fmt"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/query"
)

type place = query.Place[*entity]

// entity is what is known of a node or a relationship before there are instances.
type entity struct {
	// typ is nil if nothing is known.
	typ *modelv1.Type
	// open says that the real one may be of a subtype, and have more.
	open bool
	// many says that it stands for any number of instances.
	many bool

	node   *modelv1.NodeTemplate
	group  *modelv1.Group
	policy *modelv1.Policy
	// outgoing holds a node's relationships by requirement, once a path needs them.
	outgoing map[string][]*entity

	isRelationship bool
	relationship   *modelv1.RelationshipTemplate
	requirement    *modelv1.Requirement
	definition     *modelv1.RequirementDefinition
	// source and target are nil if they are unknown.
	source *entity
	target place
}

// anything stands for an entity of which not even the kind is known.
func anything() *entity { return &entity{} }

func (e *entity) isOpen() bool { return e.open || e.typ == nil }

func (e *entity) isAnything() bool { return e.typ == nil && e.node == nil && !e.isRelationship }

func (e *entity) String() string {
	switch {
	case e.node != nil:
		return fmt.Sprintf("node %q", e.node.Name)
	case e.group != nil:
		return fmt.Sprintf("group %q", e.group.Name)
	case e.policy != nil:
		return fmt.Sprintf("policy %q", e.policy.Name)
	case e.requirement != nil:
		return fmt.Sprintf("relationship %q of %s", e.requirement.Name, e.source)
	case e.relationship != nil:
		return fmt.Sprintf("relationship %q", e.relationship.Name)
	case e.isRelationship:
		return fmt.Sprintf("a relationship of type %q", e.typ.GetName())
	}
	return fmt.Sprintf("a node of type %q", e.typ.GetName())
}

func (e *entity) property(name string) *modelv1.Definition {
	return cmp.Or(e.definition.GetRelationshipProperties()[name], e.typ.GetProperties()[name])
}

func (e *entity) attribute(name string) *modelv1.Definition {
	return cmp.Or(e.definition.GetRelationshipAttributes()[name], e.typ.GetAttributes()[name])
}

func (e *entity) iface(name string) *modelv1.Interface {
	return cmp.Or(e.node.GetInterfaces()[name], e.relationship.GetInterfaces()[name],
		e.definition.GetRelationshipInterfaces()[name], e.typ.GetInterfaces()[name])
}

func (e *entity) operation(iface, name string) *modelv1.Operation {
	return e.iface(iface).GetOperations()[name]
}

// templates returns the node and relationship templates by name.
func (c *Checker) templates() map[string]*entity {
	if c.named != nil {
		return c.named
	}
	c.named = make(map[string]*entity, len(c.nodes))
	addRelationship := func(r *modelv1.RelationshipTemplate) {
		if r.GetName() != "" && c.named[r.Name] == nil {
			c.named[r.Name] = c.unattached(r)
		}
	}
	for _, r := range c.dropped.Relationships {
		addRelationship(r)
	}
	for i := range c.nodes {
		node := c.nodes[i].node
		c.named[node.Name] = &c.nodes[i]
		for _, r := range node.Requirements {
			addRelationship(r.Relationship)
		}
	}
	return c.named
}

// unattached returns a relationship template apart from any requirement that uses it.
func (c *Checker) unattached(r *modelv1.RelationshipTemplate) *entity {
	return &entity{typ: c.linker.Type(syntax.RelationshipKind, r.Type), isRelationship: true, relationship: r, many: true}
}

// assignment returns the relationship that a node's requirement makes.
func (c *Checker) assignment(source *entity, r *modelv1.Requirement) *entity {
	target := c.templates()[r.Target]
	if target == nil {
		target = &entity{typ: c.linker.Type(syntax.NodeKind, r.NodeType), open: true}
	}
	return &entity{
		typ: c.linker.Type(syntax.RelationshipKind, r.Relationship.GetType()), many: r.Count != nil || target.many && source.node.GetFansOut(),
		isRelationship: true, relationship: r.Relationship, requirement: r, definition: query.Requirement(source.typ, r.Name),
		source: source, target: c.bound(target, r.CapabilityName, r.CapabilityType),
	}
}

// definedRelationship returns what stands for all the relationships that a definition allows.
func (c *Checker) definedRelationship(source *entity, r *modelv1.RequirementDefinition) *entity {
	target := &entity{typ: c.linker.Type(syntax.NodeKind, r.NodeType), open: true}
	return &entity{
		typ: c.linker.Type(syntax.RelationshipKind, r.RelationshipType), open: true, many: true,
		isRelationship: true, definition: r, source: source, target: c.bound(target, r.CapabilityName, r.CapabilityType),
	}
}

// anyCapability names a capability of which not even the type is known.
const anyCapability = "?"

// bound returns the capability that a relationship ends at. If it cannot tell
// which that is, it gives the type's name in place of the capability's.
func (c *Checker) bound(target *entity, name, capabilityType string) place {
	if name != "" {
		return place{Entity: target, Capability: name}
	}
	suitable := 0
	for candidate, d := range target.typ.GetCapabilities() {
		if c.linker.Derives(syntax.CapabilityKind, d.Type, capabilityType) {
			name = candidate
			suitable++
		}
	}
	if suitable != 1 || target.open {
		name = cmp.Or(capabilityType, anyCapability)
	}
	return place{Entity: target, Capability: name}
}

// outgoing returns the relationships of a node's requirement. Where their number
// is not fixed, or is too large to walk for each call, one stands for them all.
func (c *Checker) outgoing(node *entity, requirement string) []*entity {
	const mostWalked = 8
	if node.outgoing == nil {
		node.outgoing = map[string][]*entity{}
		for _, r := range node.node.GetRequirements() {
			node.outgoing[r.Name] = append(node.outgoing[r.Name], c.assignment(node, r))
		}
	}
	all := node.outgoing[requirement]
	exact := len(all) > 0 && len(all) <= mostWalked
	for i := 0; exact && len(all) > 1 && i < len(all); i++ {
		exact = !all[i].many && !all[i].requirement.Optional
	}
	if d := query.Requirement(node.typ, requirement); d != nil && !exact {
		return []*entity{c.definedRelationship(node, d)}
	}
	return all
}
