package query

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// maxPlacesNamed is how many of the places searched a message lists.
const maxPlacesNamed = 4

// search weighs the meanings that a 1.x path leaves open: a bare name may be the
// one sought, a capability's or a requirement's. Through a requirement, a name is
// sought on the bound capability, then on the target, then on the relationship.
type search[E comparable] struct {
	graph    Graph[E]
	best     Match[E]
	presence Presence
	// unbound says that a meaning led through a requirement with no relationship.
	unbound bool
	// missed holds the places that lack the name at the head of furthest, which
	// is the most of the path that any meaning used up.
	missed   []Place[E]
	furthest path
}

func (s *search[E]) place(at Place[E], p path) {
	if s.presence == Set {
		return
	}
	name := p[0].GetText()
	switch presence := s.graph.Find(at, name); {
	case presence > s.presence:
		s.best, s.presence = Match[E]{Place: at, Name: name, Rest: p[1:]}, presence
	case s.furthest == nil || len(p) < len(s.furthest):
		s.missed, s.furthest = append(s.missed[:0], at), p
	case len(p) == len(s.furthest) && !slices.Contains(s.missed[:min(len(s.missed), maxPlacesNamed)], at):
		s.missed = append(s.missed, at)
	}
}

func (s *search[E]) node(at Place[E], p path) error {
	node, name := at.Entity, p[0].GetText()
	if at.Capability != "" {
		s.place(at, p)
	}
	s.place(Place[E]{Entity: node}, p)
	if len(p) == 1 || s.presence == Set {
		return nil
	}
	if s.graph.HasCapability(node, name) {
		s.place(Place[E]{node, name}, p[1:])
	}
	if s.presence == Set || !s.graph.HasRequirement(node, name) {
		return nil
	}
	relationships, err := s.graph.Outgoing(node, name)
	if err != nil {
		return err
	}
	if len(relationships) == 0 {
		s.unbound = true
		return nil
	}
	target, err := s.graph.Target(relationships[0])
	if err != nil {
		return err
	}
	if err := s.node(target, p[1:]); err != nil {
		return err
	}
	s.place(Place[E]{Entity: relationships[0]}, p[1:])
	return nil
}

func (s *search[E]) failure() error {
	var places []string
	for _, at := range s.missed[:min(len(s.missed), maxPlacesNamed)] {
		described := s.graph.Describe(at.Entity)
		if at.Capability != "" {
			described = "capability " + strconv.Quote(at.Capability) + " of " + described
		}
		places = append(places, described)
	}
	unknown := mistake(s.furthest[0], "cannot find %s on %s", quoted(s.furthest[0]), strings.Join(places, " or "))
	unknown.At, unknown.Choices = s.missed[0].Entity, s.choices
	return unknown
}

// choices yields what the missed name could have been. With more of the path to
// come, that may be a capability or a requirement too.
func (s *search[E]) choices(yield func(string) bool) {
	for _, at := range s.missed {
		lists := []iter.Seq[string]{s.graph.Names(at)}
		if len(s.furthest) > 1 && at.Capability == "" && !s.graph.IsRelationship(at.Entity) {
			lists = append(lists, s.graph.Capabilities(at.Entity), s.graph.Requirements(at.Entity))
		}
		for _, names := range lists {
			for name := range names {
				if !yield(name) {
					return
				}
			}
		}
	}
}
