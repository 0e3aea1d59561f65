// Package resolve chooses a target for each open requirement, and says why. It
// finds an assignment within every capability's upper bound whenever one exists.
package resolve

import (
	"cmp"
	"context"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
)

// Local resolves requirements in this process.
type Local struct{}

// Resolve decides all of a request's requirements together. A requirement that
// cannot be met is an outcome; an error is a malformed request or an ended context.
func (Local) Resolve(ctx context.Context, request *resolutionv1.Problem) (*resolutionv1.Solution, error) {
	p, err := newProblem(request)
	if err != nil {
		return nil, err
	}
	// An augmenting path moves earlier needs but never unseats them, so their
	// order is their priority.
	ordered := slices.Clone(p.needs)
	slices.SortStableFunc(ordered, func(a, b *need) int {
		return cmp.Or(cmp.Compare(a.priority(), b.priority()), cmp.Compare(a.source.rank, b.source.rank))
	})
	for _, n := range ordered {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		n.pool = p.poolFor(n)
		p.seat(n)
	}
	for _, n := range ordered {
		p.conclude(n)
	}
	response := &resolutionv1.Solution{Outcomes: make([]*resolutionv1.Outcome, len(p.needs))}
	for i, n := range p.needs {
		response.Outcomes[i] = n.outcome
	}
	return response, nil
}

// problem is one request, with the indexes that are built as it is solved.
type problem struct {
	types      *modelv1.Types
	candidates []*candidate // by id
	needs      []*need      // in the request's order
	shapes     map[Shape]*shapeIndex
	filter     *filter
	// search numbers the augmenting searches, to mark what each has visited.
	search int
	// examined counts the candidates looked at to explain failures.
	examined int
}

type candidate struct {
	*resolutionv1.Candidate
	rank  int
	slots []*slot
}

// slot is one capability of one candidate.
type slot struct {
	candidate  *candidate
	capability string
	bounds     *modelv1.Bounds
	// holders are the needs seated here, kept only if the capability is bounded.
	holders []*need
	visited int
}

type need struct {
	*resolutionv1.Requirement
	source, target *candidate
	shape          *shapeIndex
	pool           *pool
	slot           *slot
	// displacedBy is the need that wants this one's slot, during a search.
	displacedBy *need
	outcome     *resolutionv1.Outcome
}

func newProblem(request *resolutionv1.Problem) (*problem, error) {
	p := &problem{types: request.GetTypes(), shapes: map[Shape]*shapeIndex{}, filter: newFilter(request.GetTypes()), search: 1}
	byID := make(map[string]*candidate, len(request.GetCandidates()))
	for _, c := range request.GetCandidates() {
		if c.GetId() == "" || byID[c.GetId()] != nil {
			return nil, fault.Newf(fault.ErrInvalid, "candidate id %q is empty or repeated", c.GetId())
		}
		byID[c.GetId()] = &candidate{Candidate: c}
		p.candidates = append(p.candidates, byID[c.GetId()])
	}
	slices.SortFunc(p.candidates, func(a, b *candidate) int { return cmp.Compare(a.GetId(), b.GetId()) })
	for rank, c := range p.candidates {
		c.rank = rank
	}
	for _, r := range request.GetRequirements() {
		n := &need{Requirement: r, source: byID[r.GetSource()], target: byID[r.GetTarget()]}
		if n.source == nil || n.target == nil && r.GetTarget() != "" {
			return nil, fault.Newf(fault.ErrInvalid, "requirement %q of %q names a node that is not a candidate", r.GetName(), r.GetSource())
		}
		n.shape = p.shapeIndex(ShapeOf(r, n.source.GetType()))
		p.needs = append(p.needs, n)
	}
	return p, nil
}

// priority puts a need with no choice first, and an optional one last.
func (n *need) priority() int {
	switch {
	case n.target != nil:
		return 0
	case !n.GetOptional():
		return 1
	default:
		return 2
	}
}

func (p *problem) slot(c *candidate, capability string) *slot {
	for _, s := range c.slots {
		if s.capability == capability {
			return s
		}
	}
	bounds := p.types.GetNode()[c.GetType()].GetCapabilities()[capability].GetOccurrences()
	s := &slot{candidate: c, capability: capability, bounds: bounds}
	c.slots = append(c.slots, s)
	return s
}

func (s *slot) bounded() bool { return s.bounds != nil && s.bounds.Max != nil }

func (s *slot) full() bool {
	taken := len(s.holders)
	for _, claim := range s.candidate.GetClaims() {
		if claim.GetCapability() == s.capability {
			taken++
		}
	}
	return s.bounded() && uint64(taken) >= s.bounds.GetMax()
}
