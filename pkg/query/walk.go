package query

import (
	"fmt"
	"iter"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

type path = []*modelv1.Value

// maxSteps bounds a walk, since each ALL multiplies the ways through the graph.
const maxSteps = 250_000

// Walk follows a query's arguments, which must be known. self is what SELF
// means, or the zero E where it means nothing. A mistake in the path is an *Error.
func Walk[E comparable](graph Graph[E], self E, arguments []*modelv1.Value) (Result[E], error) {
	w := walker[E]{graph: graph}
	err := w.start(self, arguments)
	return w.result, err
}

type walker[E comparable] struct {
	graph  Graph[E]
	result Result[E]
	steps  int
}

func mistake(argument *modelv1.Value, format string, args ...any) *Error {
	return &Error{Argument: argument, Message: fmt.Sprintf(format, args...)}
}

// quoted shows an argument, which a function may have computed from a secret.
func quoted(argument *modelv1.Value) string { return value.Describe(argument) }

func (w *walker[E]) start(self E, p path) error {
	if len(p) < 2 {
		return mistake(nil, "the path needs an entity and then a name")
	}
	var none E
	first := p[0].GetText()
	if self == none && IsKeyword(p[0]) {
		return mistake(p[0], "%s means nothing outside a node or relationship", first)
	}
	switch first {
	case Self:
		return w.entity(self, p[1:])
	case Host:
		if w.graph.IsRelationship(self) {
			self = w.graph.Source(self)
		}
		return w.hosts(self, p)
	case Source, Target:
		if !w.graph.IsRelationship(self) {
			return mistake(p[0], "%s needs a relationship, but this is %s", first, w.graph.Describe(self))
		}
		return w.relationship(self, p)
	}
	instances, exists, err := w.graph.Named(first)
	if err != nil {
		return err
	}
	if !exists {
		unknown := mistake(p[0], "there is no node or relationship template %s", quoted(p[0]))
		unknown.Choices = w.graph.Templates()
		return unknown
	}
	return w.each(instances, p[1:])
}

// each goes on from the entities that the optional index at the head of p picks.
func (w *walker[E]) each(entities []E, p path) error {
	if len(p) == 0 {
		return errNoName()
	}
	if index, ok := p[0].GetKind().(*modelv1.Value_Integer); ok {
		if index.Integer >= 0 && len(entities) == 1 && w.graph.IsMany(entities[0]) {
			return w.entity(entities[0], p[1:])
		}
		if index.Integer < 0 || index.Integer >= int64(len(entities)) {
			return mistake(p[0], "index %s is out of range: the count is %d", quoted(p[0]), len(entities))
		}
		return w.entity(entities[index.Integer], p[1:])
	}
	if p[0].GetText() == All {
		w.result.All, p = true, p[1:]
	} else {
		entities = entities[:min(1, len(entities))]
	}
	for _, entity := range entities {
		if err := w.entity(entity, p); err != nil {
			return err
		}
	}
	return nil
}

func errNoName() error { return mistake(nil, "the path ends before it names what to read") }

func (w *walker[E]) entity(entity E, p path) error {
	if w.steps++; w.steps > maxSteps {
		return mistake(nil, "the path visits more than %d nodes and relationships", maxSteps)
	}
	if w.graph.IsRelationship(entity) {
		return w.relationship(entity, p)
	}
	return w.node(Place[E]{Entity: entity}, p)
}

// node goes on from a node. at has a capability if a relationship led here.
func (w *walker[E]) node(at Place[E], p path) error {
	node := at.Entity
	switch {
	case len(p) == 0:
		return errNoName()
	case len(p) > 1 && p[0].GetText() == Relationship:
		if !w.graph.HasRequirement(node, p[1].GetText()) {
			return w.lacks(node, "requirement", p[1], w.graph.Requirements(node))
		}
		relationships, err := w.graph.Outgoing(node, p[1].GetText())
		if err != nil {
			return err
		}
		return w.each(relationships, p[2:])
	case len(p) > 1 && p[0].GetText() == Capability:
		if !w.graph.HasCapability(node, p[1].GetText()) {
			return w.lacks(node, "capability", p[1], w.graph.Capabilities(node))
		}
		return w.capability(Place[E]{node, p[1].GetText()}, p[2:])
	}
	s := search[E]{graph: w.graph}
	if err := s.node(at, p); err != nil {
		return err
	}
	return w.conclude(&s)
}

func (w *walker[E]) lacks(node E, what string, name *modelv1.Value, choices iter.Seq[string]) error {
	unknown := mistake(name, "%s has no %s %s", w.graph.Describe(node), what, quoted(name))
	unknown.At, unknown.Choices = node, choices
	return unknown
}

func (w *walker[E]) relationship(relationship E, p path) error {
	if len(p) == 0 {
		return errNoName()
	}
	switch keyword := p[0].GetText(); keyword {
	case Source:
		return w.node(Place[E]{Entity: w.graph.Source(relationship)}, p[1:])
	case Target, Capability:
		target, err := w.graph.Target(relationship)
		if err != nil {
			return err
		}
		if keyword == Target {
			return w.node(target, p[1:])
		}
		return w.capability(target, p[1:])
	}
	return w.name(Place[E]{Entity: relationship}, p)
}

func (w *walker[E]) capability(at Place[E], p path) error {
	if len(p) > 1 && p[0].GetText() == Relationship {
		relationships, err := w.graph.Incoming(at.Entity, at.Capability)
		if err != nil {
			return err
		}
		return w.each(relationships, p[1:])
	}
	return w.name(at, p)
}

func (w *walker[E]) name(at Place[E], p path) error {
	if len(p) == 0 {
		return errNoName()
	}
	s := search[E]{graph: w.graph}
	s.place(at, p)
	return w.conclude(&s)
}

// hosts seeks the name on each node of the hosting chain in turn. p starts with HOST.
func (w *walker[E]) hosts(node E, p path) error {
	var none E
	s := search[E]{graph: w.graph}
	// The chain may be a loop. A marker left at each power of two finds that out.
	marker := node
	for host, depth := node, 1; s.presence != Set; depth++ {
		var err error
		if host, err = w.graph.Host(host); err != nil {
			return err
		}
		if host == none || host == marker {
			if depth == 1 {
				return mistake(p[0], "%s has no host", w.graph.Describe(node))
			}
			break
		}
		if depth&(depth-1) == 0 {
			marker = host
		}
		if err := s.node(Place[E]{Entity: host}, p[1:]); err != nil {
			return err
		}
	}
	return w.conclude(&s)
}

func (w *walker[E]) conclude(s *search[E]) error {
	switch {
	case s.presence != Absent:
		w.result.Matches = append(w.result.Matches, s.best)
	case !s.unbound:
		return s.failure()
	}
	return nil
}
