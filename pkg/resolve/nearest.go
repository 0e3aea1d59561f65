package resolve

import (
	"cmp"
	"iter"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const (
	// maxNearest is how many candidates a failure lists, and maxRejected a binding.
	maxNearest, maxRejected = 3, 2
	// maxExamined bounds the work of explaining failures. Past it, each further
	// failure looks at only a few candidates, as a binding does.
	maxExamined = 200_000
)

// rejection is why one candidate does not fulfil a need.
type rejection struct {
	candidate *candidate
	nearness  nearness
	// slot is set from filteredOut on. Of the clauses that it fails, clause is
	// the first, and obstacle is why that could not be applied, if it could not.
	slot     *slot
	clause   *modelv1.Value
	obstacle string
	failed   int
}

func nearer(a, b rejection) int {
	return cmp.Or(cmp.Compare(b.nearness, a.nearness), cmp.Compare(a.failed, b.failed))
}

// nearest returns the candidates that came closest to being a need's target.
func (p *problem) nearest(n *need) []rejection {
	limit := maxNearest
	if n.slot != nil {
		limit = maxRejected
	}
	rejections := make([]rejection, 0, limit+1)
	consider := func(c *candidate) {
		if n.slot != nil && (c == n.slot.candidate || c == n.source) ||
			slices.ContainsFunc(rejections, func(r rejection) bool { return r.candidate == c }) {
			return
		}
		if r := p.reject(n, c); c != n.source || r.nearness == isSource {
			rejections = append(rejections, r)
			slices.SortStableFunc(rejections, nearer)
			rejections = rejections[:min(len(rejections), limit)]
		}
	}
	// look goes on past the limit only for a failure, and only while it can afford to.
	look := func(candidates iter.Seq[*candidate]) {
		for c := range candidates {
			if len(rejections) == limit && (n.slot != nil || p.examined >= maxExamined) {
				return
			}
			if consider(c); n.slot == nil {
				p.examined++
			}
		}
	}
	for _, pool := range n.ask.pools {
		look(pool.neighbourhood(limit + 1))
	}
	for _, pool := range n.ask.pools {
		look(candidatesOf(p.ranked(n.ask.shape, pool.scope).rows))
	}
	if n.slot == nil && len(p.drained) > 0 && n.priority != named && n.ask.reaches(p.drained[0]) {
		look(slices.Values(p.drained))
	}
	// Nodes of the wrong type are worth a mention only when there is no other.
	if len(rejections) == 0 && n.slot == nil {
		for _, pool := range n.ask.pools {
			look(slices.Values(p.candidatesIn(pool.scope)))
		}
	}
	slices.SortFunc(rejections, func(a, b rejection) int { return cmp.Or(nearer(a, b), a.candidate.rank-b.candidate.rank) })
	return rejections
}

// neighbourhood yields the first few candidates in a span, and then those whose
// values lie just outside it, unless their order would tell of a secret.
func (s span) neighbourhood(few int) iter.Seq[*candidate] {
	return func(yield func(*candidate) bool) {
		for _, r := range s.rows[s.low : s.low+min(s.size(), few)] {
			if !yield(r.slot.candidate) {
				return
			}
		}
		for distance := range few {
			for _, i := range [...]int{s.low - 1 - distance, s.high + distance} {
				if i >= 0 && i < len(s.rows) && !value.Sensitive(s.rows[i].value) && !yield(s.rows[i].slot.candidate) {
					return
				}
			}
		}
	}
}

func candidatesOf(rows []row) iter.Seq[*candidate] {
	return func(yield func(*candidate) bool) {
		for _, r := range rows {
			if !yield(r.slot.candidate) {
				return
			}
		}
	}
}

// reject says why a candidate is not a need's target.
func (p *problem) reject(n *need, c *candidate) rejection {
	f := p.fit(n.ask.shape, c)
	switch {
	case len(f.capabilities) == 0:
		return rejection{candidate: c, nearness: f.nearness}
	case c == n.source:
		return rejection{candidate: c, nearness: isSource}
	}
	best := rejection{candidate: c, nearness: withheld}
	for _, s := range p.appendSlots(make([]*slot, 0, 2), n.ask.shape, c) {
		r := rejection{candidate: c, slot: s}
		for _, clause := range n.GetClauses() {
			if p.filter.holds(s, clause) {
				continue
			}
			if r.failed++; r.failed == 1 {
				r.clause, r.obstacle = clause, p.filter.obstacle()
			}
		}
		switch {
		case r.failed > 0:
			r.nearness = filteredOut
		case s.shortOf(n.ask.demand, func(st *stock) amount { return st.total }) != nil:
			r.nearness = tooSmall
		case c.GetDrained() && n.priority != named:
			r.nearness = drained
		case n.excluded[c] && !slices.Contains(n.GetExcluded(), c.GetId()):
			r.nearness = noRoomForLinks
		case n.bars(c):
			r.nearness = inGroup
		case !s.fits(n.ask.demand):
			r.nearness = noRoom
		default:
			r.nearness = outranked
		}
		if nearer(r, best) < 0 {
			best = r
		}
	}
	return best
}
