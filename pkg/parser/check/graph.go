package check

import (
	"cmp"
	"errors"
	"iter"
	"maps"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/query"
)

// errUnknown stops a walk where only the instances can tell how it goes on.
var errUnknown = errors.New("the path leads beyond what the template says")

// sought is the kind of name that a query reads.
type sought int

const (
	properties sought = iota
	attributes
	artifacts
	interfaces
)

// maxSteps bounds one walk, so that long chains and many ALLs cannot make the check quadratic.
const maxSteps = 256

// graph is the templates as one query sees them.
type graph struct {
	*Checker
	sought sought
	inType bool
	// unsure says that a name was missed where a subtype could supply it.
	unsure bool
	steps  int
}

func (g *graph) Named(template string) ([]*entity, bool, error) {
	if g.inType {
		return nil, false, errUnknown
	}
	e := g.templates()[template]
	return []*entity{e}, e != nil, nil
}

func (g *graph) Templates() iter.Seq[string] {
	return keysOf(g.templates(), map[string]bool{query.Self: true, query.Host: true, query.Source: true, query.Target: true})
}

func (g *graph) Describe(e *entity) string     { return e.String() }
func (g *graph) IsRelationship(e *entity) bool { return e.isRelationship }
func (g *graph) IsMany(e *entity) bool         { return e.many }
func (g *graph) Source(e *entity) *entity      { return cmp.Or(e.source, anything()) }

func (g *graph) Target(e *entity) (place, error) {
	if g.steps++; e.target.Entity == nil || g.steps > maxSteps {
		return place{}, errUnknown
	}
	return e.target, nil
}

func (g *graph) Host(e *entity) (*entity, error) {
	if g.steps++; g.steps > maxSteps {
		return nil, errUnknown
	}
	for _, d := range e.typ.GetRequirements() {
		for _, r := range g.outgoing(e, d.Name) {
			if r.typ == nil && r.requirement != nil {
				return nil, errUnknown
			}
			if r.typ != nil && g.linker.Derives(syntax.RelationshipKind, r.typ.Name, normative.HostedOn) {
				// A requirement that the node does not assign may make no relationship.
				g.unsure = g.unsure || r.requirement == nil
				return r.target.Entity, nil
			}
		}
	}
	if e.isOpen() {
		return nil, errUnknown
	}
	return nil, nil //nolint:nilnil // query.Graph gives the zero entity for no host.
}

// has notes a miss that a subtype could make good.
func (g *graph) has(found, open bool) bool {
	g.unsure = g.unsure || !found && open
	return found
}

func (g *graph) HasRequirement(e *entity, name string) bool {
	return g.has(query.Requirement(e.typ, name) != nil, e.isOpen())
}

// HasCapability also accepts a capability type's name, which a 1.x filter may give.
func (g *graph) HasCapability(e *entity, name string) bool {
	return g.has(e.typ.GetCapabilities()[name] != nil, e.isOpen() || g.linker.Type(syntax.CapabilityKind, name) != nil)
}

func (g *graph) Requirements(e *entity) iter.Seq[string] { return query.RequirementsOf(e.typ) }
func (g *graph) Capabilities(e *entity) iter.Seq[string] { return maps.Keys(e.typ.GetCapabilities()) }

func (g *graph) Outgoing(e *entity, requirement string) ([]*entity, error) {
	if g.steps++; g.steps > maxSteps {
		return nil, errUnknown
	}
	return g.outgoing(e, requirement), nil
}

// Incoming cannot tell, as any dangling requirement may come to end here.
func (g *graph) Incoming(*entity, string) ([]*entity, error) { return nil, errUnknown }

// holderAt returns what defines a place's names, and whether there may be more.
func (g *graph) holderAt(at place) (h holder, open bool) {
	if at.Capability == "" {
		return at.Entity.typ, at.Entity.isOpen()
	}
	if d := at.Entity.typ.GetCapabilities()[at.Capability]; d != nil {
		return d, at.Entity.open || d.Type == ""
	}
	return g.linker.Type(syntax.CapabilityKind, at.Capability), true
}

// definition returns the property or attribute that a name means at a place, or nil.
func (g *graph) definition(at place, name string) *modelv1.Definition {
	property, attribute := at.Entity.property(name), at.Entity.attribute(name)
	if at.Capability != "" {
		h, _ := g.holderAt(at)
		property, attribute = h.GetProperties()[name], h.GetAttributes()[name]
	}
	if g.sought == attributes {
		return cmp.Or(attribute, property)
	}
	return property
}

func (g *graph) Find(at place, name string) query.Presence {
	e := at.Entity
	h, open := g.holderAt(at)
	var found bool
	switch g.sought {
	case artifacts:
		found = at.Capability == "" && cmp.Or(e.node.GetArtifacts()[name], e.typ.GetArtifacts()[name]) != nil
	case interfaces:
		found = at.Capability == "" && e.iface(name) != nil
	default:
		found = g.definition(at, name) != nil
		if found && written(at, name) == nil && (g.sought == properties || h.GetAttributes()[name] == nil) {
			g.unsure = g.unsure || e.open
			return query.Declared
		}
	}
	if g.has(found, open) {
		return query.Set
	}
	return query.Absent
}

// written returns a property's value as the template has it, or nil.
func written(at place, name string) *modelv1.Value {
	e := at.Entity
	if at.Capability != "" {
		return e.node.GetCapabilities()[at.Capability].GetProperties()[name]
	}
	return cmp.Or(e.node.GetProperties()[name], e.relationship.GetProperties()[name])
}

func (g *graph) Names(at place) iter.Seq[string] {
	h, _ := g.holderAt(at)
	switch g.sought {
	case artifacts:
		return maps.Keys(at.Entity.node.GetArtifacts())
	case interfaces:
		return maps.Keys(at.Entity.typ.GetInterfaces())
	case attributes:
		return keysOf(h.GetProperties(), h.GetAttributes())
	default:
		return maps.Keys(h.GetProperties())
	}
}
