package resolve

import (
	"math"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const unbounded = math.MaxInt

// slot is one capability of one candidate, and the account of its capacity.
type slot struct {
	candidate  *candidate
	capability string
	// limit is how many relationships may end here. Claimed already did, and
	// taken includes those.
	limit, claimed, taken int
	stocks                []*stock
	// holders are the needs here that use up some of its capacity.
	holders []*need
	// cells are its places in columns, which follow its load.
	cells []cell

	// visited is the last search to reach it, and turn the holder that search moved.
	visited, turn int
}

// stock is how much a slot has of a resource. Free is what the claims leave of
// the total, and left what the holders leave of that. All are negative if the
// slot has no such resource.
type stock struct {
	resource
	total, free, left amount
}

func (p *problem) slot(c *candidate, capability string) *slot {
	for _, s := range c.slots {
		if s.capability == capability {
			return s
		}
	}
	s := &slot{candidate: c, capability: capability, limit: unbounded}
	bounds := c.GetCapabilities()[capability].GetOccurrences()
	if bounds == nil {
		bounds = p.types.GetNode()[c.GetType()].GetCapabilities()[capability].GetOccurrences()
	}
	if bounds != nil && bounds.Max != nil {
		s.limit = int(min(bounds.GetMax(), unbounded))
	}
	for _, claim := range c.GetClaims() {
		if claim.GetCapability() != capability {
			continue
		}
		s.claimed++
		for name, written := range claim.GetAllocation() {
			if part, ok := p.portion(name, written); ok {
				s.stock(part.resource).claim(part.amount)
			}
		}
	}
	s.taken = s.claimed
	c.slots = append(c.slots, s)
	return s
}

func (s *slot) property(name string) *modelv1.Value {
	if s.capability == "" {
		return s.candidate.GetProperties()[name]
	}
	return s.candidate.GetCapabilities()[s.capability].GetProperties()[name]
}

func (s *slot) stock(r resource) *stock {
	for _, st := range s.stocks {
		if st.resource == r {
			return st
		}
	}
	total, unit, ok := measure(s.property(r.name))
	if !ok || unit != r.unit {
		total = amount{whole: -1}
	}
	st := &stock{r, total, total, total}
	s.stocks = append(s.stocks, st)
	return st
}

// claim takes an amount for good. A stock that is overdrawn is just empty.
func (st *stock) claim(a amount) {
	if st.total.whole >= 0 {
		if st.free = st.free.minus(a); st.free.whole < 0 {
			st.free = amount{}
		}
		st.left = st.free
	}
}

func (s *slot) full() bool { return s.taken >= s.limit }

func (s *slot) fits(d *demand) bool {
	return !s.full() && d.invalid == nil && s.shortOf(d, func(st *stock) amount { return st.left }) == nil
}

// couldFit reports whether a demand would fit if all the holders left.
func (s *slot) couldFit(d *demand) bool {
	return s.claimed < s.limit && d.invalid == nil && s.shortOf(d, func(st *stock) amount { return st.free }) == nil
}

// shortOf returns the first portion of a demand for which there is too little.
func (s *slot) shortOf(d *demand, available func(*stock) amount) *portion {
	portions := d.on(s.candidate)
	for i := range portions {
		if available(s.stock(portions[i].resource)).less(portions[i].amount) {
			return &portions[i]
		}
	}
	return nil
}

// weighs reports whether a demand uses up anything here.
func (s *slot) weighs(d *demand) bool { return s.limit != unbounded || len(d.on(s.candidate)) > 0 }

// share is the part that is taken of whatever the slot has least left of.
func (s *slot) share() float64 {
	share := 0.0
	if s.limit != unbounded && s.limit > 0 {
		share = float64(s.taken) / float64(s.limit)
	}
	for _, st := range s.stocks {
		if total := st.total.float(); total > 0 {
			share = max(share, st.total.minus(st.left).float()/total)
		}
	}
	return share
}

func (s *slot) admit(n *need) {
	if s.weighs(n.ask.demand) {
		n.seat, s.holders = len(s.holders), append(s.holders, n)
	}
	s.load(n.ask.demand, 1, amount.minus)
}

func (s *slot) release(n *need) {
	if s.weighs(n.ask.demand) {
		last := s.holders[len(s.holders)-1]
		s.holders[n.seat], last.seat = last, n.seat
		s.holders = s.holders[:len(s.holders)-1]
	}
	s.load(n.ask.demand, -1, amount.plus)
}

func (s *slot) load(d *demand, relationships int, change func(left, portion amount) amount) {
	s.taken += relationships
	for _, part := range d.on(s.candidate) {
		st := s.stock(part.resource)
		st.left = change(st.left, part.amount)
	}
	if s.weighs(d) || s.candidate.GetExternal() {
		for _, at := range s.cells {
			at.column.refresh(at.row)
		}
	}
}
