// Package resolve chooses a target for each open requirement, and says why. It
// finds an assignment within all capacities whenever one exists, or says that it
// stopped looking.
//
// Requirements are placed one at a time, and one that has a place keeps some
// place. Each takes the best slot with room (pool.go). If there is none, others
// move along an augmenting path (seat.go). Where unequal allocations make that
// inconclusive, all that compete are packed afresh by backtracking (backtrack.go).
package resolve

import (
	"cmp"
	"context"
	"slices"

	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
)

// Local resolves requirements in this process.
type Local struct{}

// Resolve decides all of a request's requirements together. A requirement that
// cannot be met is an outcome; an error is a malformed request or an ended context.
func (Local) Resolve(ctx context.Context, request *resolutionv1.Problem) (*resolutionv1.Solution, error) {
	p, err := solve(ctx, request, true)
	if err == nil && p.optionalInTheWay() {
		p, err = solve(ctx, request, false)
	}
	if err != nil {
		return nil, err
	}
	solution := &resolutionv1.Solution{Outcomes: make([]*resolutionv1.Outcome, len(p.needs))}
	for _, n := range p.needs {
		solution.Outcomes[n.position] = p.conclude(n)
	}
	return solution, nil
}

// solve places every need that it can. With keepOptional, optional needs get
// their preferred targets before the mandatory ones choose.
func solve(ctx context.Context, request *resolutionv1.Problem, keepOptional bool) (*problem, error) {
	p, err := newProblem(request)
	if err != nil {
		return nil, err
	}
	// The fewer its choices, the sooner a need chooses, so that few have to move.
	slices.SortFunc(p.needs, func(a, b *need) int {
		if order := cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(a.ask.width, b.ask.width), cmp.Compare(a.source.rank, b.source.rank)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.GetName(), b.GetName()), cmp.Compare(a.position, b.position))
	})
	for _, turn := range []priority{named, mandatory, optional} {
		p.newSearch(nil)
		for _, n := range p.needs {
			if n.priority == turn || keepOptional && turn == mandatory {
				p.keep(n)
			}
		}
		for _, n := range p.needs {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if n.priority == turn && n.slot == nil {
				p.place(n)
			}
		}
	}
	return p, nil
}

// optionalInTheWay reports whether a mandatory need may have failed because an
// optional one kept its target.
func (p *problem) optionalInTheWay() bool {
	return slices.ContainsFunc(p.needs, func(n *need) bool { return n.priority == optional && n.slot != nil }) &&
		slices.ContainsFunc(p.needs, func(n *need) bool { return n.priority == optional && n.preferred != nil }) &&
		slices.ContainsFunc(p.needs, func(n *need) bool { return n.priority != optional && n.slot == nil })
}

// keep gives a need its preferred target, if that still suits it and has room.
func (p *problem) keep(n *need) {
	if n.slot != nil || n.preferred == nil || n.bars(n.preferred) || !n.ask.reaches(n.preferred) {
		return
	}
	for _, s := range p.appendSlots(nil, n.ask.shape, n.preferred) {
		if s.fits(n.ask.demand) && p.filter.passes(s, n.ask.clauses) {
			n.moveTo(s, firstChoice)
			return
		}
	}
}

func (p *problem) place(n *need) {
	if n.ask.hopeless || p.seat(n) || !p.inconclusive {
		return
	}
	// Only a mandatory need may take others from their preferred targets.
	result, metKept := p.repack(n, false)
	if result != packed && metKept && n.priority != optional {
		result, _ = p.repack(n, true)
	}
	n.undecided = result == stopped
}
