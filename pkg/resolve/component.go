package resolve

import "slices"

const (
	// maxSteps bounds the backtracking for one problem. A step is one look at one
	// slot for one need.
	maxSteps = 20_000_000
	// ownSteps are not counted against maxSteps, so that any number of small
	// components can be packed.
	ownSteps = 1_000
	// gatherSteps is what it costs to test a slot against a filter and set it up.
	gatherSteps = 10
)

type verdict int

const (
	impossible verdict = iota
	packed
	stopped
)

// component is a need and all that it competes with, at any remove. No other
// need takes anything of its slots, unless that one keeps a preferred target.
type component struct {
	needs []*need
	// options has the slots that each ask could have, the best first.
	options map[*ask][]*slot
	slots   []*slot
	// metKept says that a need was left out so as to keep its preferred target.
	metKept bool
	steps   int // that remain
}

// repack finds a slot for a need by placing its whole component afresh. If it
// cannot, all stay where they are.
func (p *problem) repack(n *need, moveKept bool) (result verdict, metKept bool) {
	c := &component{options: map[*ask][]*slot{}, steps: p.steps + ownSteps}
	defer func() { p.steps = min(p.steps, max(c.steps, 0)) }()
	if !p.gather(c, n, moveKept) {
		return stopped, c.metKept
	}
	k := newPacking(c)
	switch {
	case k.place(0):
	case c.steps < 0:
		return stopped, c.metKept
	default:
		// The proof holds for all that ask the same, unless this one had fewer choices.
		n.ask.hopeless = !c.metKept && n.group == nil &&
			!slices.ContainsFunc(c.options[n.ask], func(s *slot) bool { return n.shuns(s.candidate) })
		return impossible, c.metKept
	}
	for _, it := range k.items {
		it.moveTo(nil, rearranged)
	}
	for _, it := range k.items {
		it.moveTo(it.bin.slot, rearranged)
	}
	p.packings++
	p.newSearch(nil)
	return packed, c.metKept
}

// gather reports false if it runs out of steps.
func (p *problem) gather(c *component, root *need, moveKept bool) bool {
	members, groups, slots := map[*need]bool{root: true}, map[*group]bool{nil: true}, map[*slot]bool{}
	c.needs = []*need{root}
	join := func(needs []*need) {
		c.steps -= len(needs)
		for _, n := range needs {
			switch {
			case n.slot == nil || members[n]:
			case n.slot.candidate.GetDrained() && n.priority != named:
				// No pool has that slot, so the need could not come back to it, and nobody gains by its leaving.
			case n.kept() && !moveKept:
				c.metKept = true
			default:
				members[n], c.needs = true, append(c.needs, n)
			}
		}
	}
	for i := 0; i < len(c.needs); i++ { //nolint:intrange // The loop adds to the slice.
		n := c.needs[i]
		if !groups[n.group] {
			groups[n.group] = true
			join(n.group.members)
		}
		if _, ok := c.options[n.ask]; ok {
			continue
		}
		if c.steps -= n.ask.width * gatherSteps; c.steps < 0 {
			return false
		}
		c.options[n.ask] = p.options(n.ask)
		for _, s := range c.options[n.ask] {
			if !slots[s] {
				slots[s], c.slots = true, append(c.slots, s)
				join(s.holders)
			}
		}
	}
	return c.steps >= 0
}

func (p *problem) options(a *ask) []*slot {
	var options []*slot
	for _, pool := range a.pools {
		var rows []row
		for _, r := range pool.rows[pool.low : pool.low+pool.size()] {
			if r.slot.couldFit(a.demand) && p.filter.passes(r.slot, a.clauses) {
				rows = append(rows, r)
			}
		}
		slices.SortFunc(rows, func(a, b row) int { return a.standingAlone().compare(b.standingAlone()) })
		for _, r := range rows {
			options = append(options, r.slot)
		}
	}
	return options
}
