package resolve

import "iter"

// search is the state of the breadth-first search for an augmenting path.
//
// One that fails keeps its number, and so its marks: what it visited is full of
// needs that can go nowhere else, and the next need not look there again.
type search struct {
	number int
	// demand is that of every need on the path, so that one can take another's
	// place exactly.
	demand *demand
	// inconclusive says that the search met a need which it could not move, but
	// which backtracking might.
	inconclusive bool
}

func (p *problem) newSearch(d *demand) { p.search = search{number: p.number + 1, demand: d} }

// seat gives a need a slot, moving others along one path if it must.
func (p *problem) seat(n *need) bool {
	if s := p.open(n); s != nil {
		n.moveTo(s, firstChoice)
		return true
	}
	if p.demand != n.ask.demand {
		p.newSearch(n.ask.demand)
	}
	p.inconclusive = p.inconclusive || n.group != nil && n.group.mixed
	n.displacedBy = nil
	// Needs that have their preferred targets move only when no other can.
	queue, kept := []*need{n}, []*need(nil)
	for len(queue)+len(kept) > 0 {
		if len(queue) == 0 {
			if queue, kept = append(queue, kept[0]), kept[1:]; p.shift(queue[0]) {
				return true
			}
		}
		mover := queue[0]
		queue = queue[1:]
		for holder := range p.rivals(mover) {
			holder.displacedBy = mover
			switch {
			case holder.ask.demand != p.demand || holder.group != nil && holder.group.mixed:
				p.inconclusive = true
			case holder.kept():
				if n.priority != optional {
					kept = append(kept, holder)
				}
			case p.shift(holder):
				return true
			default:
				queue = append(queue, holder)
			}
		}
	}
	return false
}

// shift moves a need to a slot with room, if it has one, and each need on the
// path to it into the place of the next.
func (p *problem) shift(last *need) bool {
	s := p.open(last)
	if s == nil {
		return false
	}
	for mover, how := last, firstChoice; mover != nil; mover, how = mover.displacedBy, rearranged {
		s = mover.moveTo(s, how)
	}
	p.newSearch(p.demand)
	return true
}

// rivals yields the holders of the slots that a need could have and that this
// search has not visited. It starts where the last search succeeded, since what
// that passed over is likely to be no use again.
func (p *problem) rivals(n *need) iter.Seq[*need] {
	return func(yield func(*need) bool) {
		for _, pool := range n.ask.pools {
			var spared []int
			for row := range p.unvisitedRows(pool) {
				s := pool.rows[row].slot
				switch {
				case s.visited == p.number:
				case !s.couldFit(p.demand):
					s.visited = p.number
				case !p.filter.passes(s, n.ask.clauses):
				case n.bars(s.candidate):
					spared = append(spared, row)
				default:
					s.visited, pool.resume = p.number, row
					for range s.holders {
						s.turn = (s.turn + 1) % len(s.holders)
						if !yield(s.holders[s.turn]) {
							return
						}
					}
				}
			}
			pool.visited, pool.spared = p.number, spared
		}
	}
}

func (p *problem) unvisitedRows(pool *pool) iter.Seq[int] {
	return func(yield func(int) bool) {
		if pool.visited == p.number {
			for _, row := range pool.spared {
				if !yield(row) {
					return
				}
			}
			return
		}
		start := max(pool.resume, pool.low)
		for _, part := range [][2]int{{start, pool.high}, {pool.low, min(start, pool.high)}} {
			for row := pool.unvisited(part[0], p.number); row < part[1]; row = pool.unvisited(row+1, p.number) {
				if !yield(row) {
					return
				}
			}
		}
	}
}
