package complete

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// errUndecided stops a walk at a link that is still open, or that has failed.
var errUndecided = errors.New("a requirement on the path has no target")

// sought is the kind of name that a query reads.
type sought int

const (
	properties sought = iota
	attributes
	artifacts
	interfaces
)

// graph is the instances as a query sees them. Following a link makes the
// running task wait for it.
type graph struct {
	*completer
	sought sought
}

func (g graph) Named(template string) ([]*entity, bool, error) {
	if !g.populated(template) {
		return nil, true, errUndecided
	}
	instances, exists := g.templates[template]
	if areNodes(instances) {
		return instances, true, nil
	}
	if g.tooEarly("a relationship") {
		return nil, true, errUndecided
	}
	if !exists {
		return nil, false, nil
	}
	bound, err := g.bound(instances, func(*entity) bool { return true })
	return bound, true, err
}

func (g graph) Templates() iter.Seq[string]   { return maps.Keys(g.templates) }
func (g graph) Describe(e *entity) string     { return e.String() }
func (g graph) IsRelationship(e *entity) bool { return e.link != nil }
func (g graph) IsMany(*entity) bool           { return false }
func (g graph) Source(e *entity) *entity      { return e.source }

func (g graph) Target(e *entity) (place, error) {
	if e.postponed() {
		return place{}, postponedError{e}
	}
	if !g.await(e.binding) || e.target == nil {
		return place{}, errUndecided
	}
	return place{Entity: e.target, Capability: e.capability}, nil
}

func (g graph) Host(e *entity) (*entity, error) {
	l, err := g.hostLink(e)
	switch {
	case err != nil:
		return nil, err
	case l == nil:
		return e.innerHost(), nil
	}
	return l.target, nil
}

// hostLink returns the link to a node's host, or nil.
func (c *completer) hostLink(e *entity) (*entity, error) {
	hosting, err := c.bound(e.outgoing, func(l *entity) bool { return c.isHosting(l.requirement) })
	if len(hosting) == 0 {
		return nil, err
	}
	return hosting[0], nil
}

func (g graph) HasRequirement(e *entity, name string) bool {
	return requirementDefinition(e.typ, name) != nil ||
		slices.ContainsFunc(e.outgoing, func(l *entity) bool { return l.requirement.GetName() == name })
}

func (g graph) HasCapability(e *entity, name string) bool {
	return e.typ.GetCapabilities()[name] != nil
}

func (g graph) Requirements(e *entity) iter.Seq[string] { return query.RequirementsOf(e.typ) }
func (g graph) Capabilities(e *entity) iter.Seq[string] { return maps.Keys(e.typ.GetCapabilities()) }

func (g graph) Outgoing(e *entity, requirement string) ([]*entity, error) {
	return g.bound(e.outgoing, func(l *entity) bool { return l.requirement.GetName() == requirement })
}

func (g graph) Incoming(e *entity, capability string) ([]*entity, error) {
	if g.tooEarly("a relationship") || g.result(e.home.allBound) == nil {
		return nil, errUndecided
	}
	if err := g.mayEndAt(e); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(e.incoming), func(l *entity) bool { return l.capability != capability }), nil
}

// bound waits for the wanted links, and returns those that got a target.
func (c *completer) bound(links []*entity, wanted func(*entity) bool) (bound []*entity, err error) {
	if c.tooEarly("a relationship") {
		return nil, errUndecided
	}
	for _, l := range links {
		switch {
		case !wanted(l):
		case c.result(l.binding) == nil:
			err = errUndecided
		case l.postponed():
			err = cmp.Or[error](err, postponedError{l})
		case l.target != nil:
			bound = append(bound, l)
		}
	}
	if err != nil {
		return nil, err
	}
	return bound, nil
}

func (g graph) Find(at place, name string) query.Presence {
	e, property := at.Entity, field{capability: at.Capability, name: name}
	var set bool
	switch g.sought {
	case artifacts:
		set = at.Capability == "" && e.node != nil && e.template.GetArtifacts()[name] != nil
	case interfaces:
		set = at.Capability == "" && (e.assigned.GetInterfaces()[name] != nil || e.typ.GetInterfaces()[name] != nil)
	default:
		set = !value.IsNull(e.written(property)) ||
			g.sought == attributes && e.definition(field{at.Capability, name, true}) != nil
		if !set && e.definition(property) != nil {
			return query.Declared
		}
	}
	if set {
		return query.Set
	}
	return query.Absent
}

func (g graph) Names(at place) iter.Seq[string] {
	e := at.Entity
	switch g.sought {
	case artifacts:
		if e.node == nil {
			return slices.Values([]string(nil))
		}
		return maps.Keys(e.template.GetArtifacts())
	case interfaces:
		return maps.Keys(e.typ.GetInterfaces())
	}
	definitions := e.definitions(at.Capability)
	names := slices.Collect(maps.Keys(definitions.GetProperties()))
	if g.sought == attributes {
		names = slices.AppendSeq(names, maps.Keys(definitions.GetAttributes()))
	}
	return slices.Values(names)
}
