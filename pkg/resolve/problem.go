package resolve

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
)

// problem is one request, with the indexes that are built as it is solved.
type problem struct {
	types      *modelv1.Types
	candidates []*candidate // by rank
	needs      []*need
	filter     *filter

	// within lists the candidates of each place. The drained ones are apart, as a
	// requirement gets one only by naming or keeping it.
	within  map[scope][]*candidate
	drained []*candidate
	shapes  map[Shape]*shapeIndex
	asks    map[askKey]*ask
	demands map[string]*demand
	// scalars has the type of each capability property that is a scalar.
	scalars map[string]string
	metered bool

	search
	// packings counts the times that slots have lost load, which outdates pools.
	packings int
	// steps is what remains of maxSteps.
	steps int
	// examined counts the candidates looked at to explain failures.
	examined int
	// namedReason is shared by all needs that name their targets.
	namedReason *modelv1.Reason
}

type candidate struct {
	*resolutionv1.Candidate
	rank  int
	slots []*slot
}

type priority int

const (
	named priority = iota
	mandatory
	optional
)

// route is how a need came to its slot.
type route int

const (
	firstChoice route = iota
	rearranged
)

type need struct {
	*resolutionv1.Requirement
	position          int // in the request
	priority          priority
	source, preferred *candidate
	excluded          map[*candidate]bool
	ask               *ask
	group             *group

	slot  *slot
	route route
	// seat is its index among the slot's holders.
	seat int
	// displacedBy is the need that wants this one's slot, during a search.
	displacedBy *need
	// undecided says that the search for its slot stopped at the limit.
	undecided bool
}

// group is needs that must have different targets.
type group struct {
	members []*need
	holders map[*candidate]*need
	// mixed says that the members do not all ask the same.
	mixed bool
	// departures counts the times that a member has left a target.
	departures int
}

func newProblem(request *resolutionv1.Problem) (*problem, error) {
	p := &problem{
		types: request.GetTypes(), filter: newFilter(request.GetTypes()), steps: maxSteps,
		within: map[scope][]*candidate{}, shapes: map[Shape]*shapeIndex{}, asks: map[askKey]*ask{}, demands: map[string]*demand{},
		namedReason: &modelv1.Reason{Summary: "the requirement names it"},
	}
	byID, err := p.addCandidates(request.GetCandidates())
	if err != nil {
		return nil, err
	}
	for i, r := range request.GetRequirements() {
		n := &need{Requirement: r, position: i, priority: mandatory, source: byID[r.GetSource()], preferred: byID[r.GetPreferred()]}
		target := byID[r.GetTarget()]
		switch {
		case n.source == nil || target == nil && r.GetTarget() != "":
			return nil, fault.Newf(fault.ErrInvalid, "requirement %q of %q names a node that is not a candidate", r.GetName(), r.GetSource())
		case target != nil:
			n.priority = named
		case r.GetOptional():
			n.priority = optional
		}
		if excluded := slices.Concat(r.GetExcluded(), r.GetFull()); len(excluded) > 0 {
			n.excluded = map[*candidate]bool{}
			for _, id := range excluded {
				n.excluded[byID[id]] = true
			}
		}
		n.ask = p.askOf(n, target)
		p.needs = append(p.needs, n)
	}
	p.formGroups()
	return p, nil
}

func (p *problem) addCandidates(candidates []*resolutionv1.Candidate) (map[string]*candidate, error) {
	byID := make(map[string]*candidate, len(candidates))
	for _, c := range candidates {
		if c.GetId() == "" || byID[c.GetId()] != nil {
			return nil, fault.Newf(fault.ErrInvalid, "candidate id %q is empty or repeated", c.GetId())
		}
		byID[c.GetId()] = &candidate{Candidate: c}
		p.candidates = append(p.candidates, byID[c.GetId()])
		p.metered = p.metered || c.GetMetered()
	}
	// Comparing lengths puts a template's instance 2 before its instance 10.
	slices.SortFunc(p.candidates, func(a, b *candidate) int {
		if order := cmp.Compare(cmp.Or(a.GetTemplate(), a.GetId()), cmp.Or(b.GetTemplate(), b.GetId())); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(len(a.GetId()), len(b.GetId())), cmp.Compare(a.GetId(), b.GetId()))
	})
	for rank, c := range p.candidates {
		if c.rank = rank; c.GetDrained() {
			p.drained = append(p.drained, c)
			continue
		}
		place := scope{external: c.GetExternal()}
		p.within[place] = append(p.within[place], c)
	}
	return byID, nil
}

// candidatesIn returns the candidates of a scope, by rank.
func (p *problem) candidatesIn(in scope) []*candidate {
	switch {
	case in.target != nil:
		return []*candidate{in.target}
	case in.template == "":
		return p.within[in]
	}
	first, _ := slices.BinarySearchFunc(p.candidates, in.template, func(c *candidate, template string) int {
		return cmp.Compare(cmp.Or(c.GetTemplate(), c.GetId()), template)
	})
	var instances []*candidate
	for _, c := range p.candidates[first:] {
		if c.GetTemplate() == in.template {
			instances = append(instances, c)
		} else if c.GetId() != in.template {
			break
		}
	}
	return instances
}

func (p *problem) formGroups() {
	type key struct {
		source *candidate
		name   string
	}
	groups := map[key][]*need{}
	for _, n := range p.needs {
		if k := (key{n.source, n.GetGroup()}); k.name != "" {
			groups[k] = append(groups[k], n)
		}
	}
	for _, members := range groups {
		if len(members) == 1 {
			continue
		}
		g := &group{members: members, holders: make(map[*candidate]*need, len(members))}
		for _, n := range members {
			n.group = g
			g.mixed = g.mixed || n.ask != members[0].ask || !maps.Equal(n.excluded, members[0].excluded)
		}
	}
}

// shuns reports whether a need can never have a candidate, whatever others do.
func (n *need) shuns(c *candidate) bool { return c == n.source || n.excluded[c] }

// yields reports whether another member of a need's group has a candidate.
func (n *need) yields(c *candidate) bool {
	return n.group != nil && n.group.holders[c] != nil && n.group.holders[c] != n
}

func (n *need) bars(c *candidate) bool { return n.shuns(c) || n.yields(c) }

func (n *need) kept() bool { return n.slot != nil && n.slot.candidate == n.preferred }

// moveTo gives a need a slot, or none, and returns the one that it left.
func (n *need) moveTo(s *slot, how route) *slot {
	left := n.slot
	if left != nil {
		left.release(n)
		if n.group != nil {
			delete(n.group.holders, left.candidate)
			n.group.departures++
		}
	}
	if n.slot, n.route = s, how; s != nil {
		s.admit(n)
		if n.group != nil {
			n.group.holders[s.candidate] = n
		}
	}
	return left
}
