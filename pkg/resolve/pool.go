package resolve

import "container/heap"

// pool is the slots of one scope that may suit an ask.
type pool struct {
	scope scope
	span
	// frontier covers the slots that may still pass and have room. Slots only
	// fill until the next packing, so what is dropped from it stays out.
	frontier frontier
	packings int
	// aside holds the slots that one group's members have, while that group is
	// the one choosing and none of them has left.
	aside      []lead
	asideFor   *group
	departures int

	// resume is the row at which the last augmenting search ended.
	resume int
	// visited is the last search to go through the span, and spared the rows
	// that it passed over only for the sake of one need.
	visited int
	spared  []int
}

// lead is a branch of a column, with the standing that it had when last seen.
type lead struct {
	standing standing
	branch   int
	passed   bool // the filter
}

type frontier []lead

func (f *frontier) Len() int           { return len(*f) }
func (f *frontier) Less(i, j int) bool { return (*f)[i].standing.compare((*f)[j].standing) < 0 }
func (f *frontier) Swap(i, j int)      { (*f)[i], (*f)[j] = (*f)[j], (*f)[i] }
func (f *frontier) Push(l any)         { *f = append(*f, l.(lead)) }
func (f *frontier) Pop() any           { *f = (*f)[:len(*f)-1]; return nil }

func (f *frontier) add(leads ...lead) {
	for _, l := range leads {
		*f = append(*f, l)
		heap.Fix(f, len(*f)-1)
	}
}

// open returns the best slot that has room for a need, or nil.
func (p *problem) open(n *need) *slot {
	// What a need has is set aside for its group, though it may move within that.
	if n.group != nil && n.slot != nil {
		n.group.departures++
	}
	for _, pool := range n.ask.pools {
		if s := p.openIn(pool, n); s != nil {
			return s
		}
	}
	return nil
}

func (p *problem) openIn(pool *pool, n *need) *slot {
	if pool.size() == 0 {
		return nil
	}
	pool.prepare(p.packings, n.group)
	var shunned []lead
	defer func() { pool.frontier.add(shunned...) }()
	for len(pool.frontier) > 0 {
		top := &pool.frontier[0]
		row := top.branch - len(pool.rows)
		switch {
		case !pool.mayFit(top.branch, n.ask.demand):
		case top.standing != pool.best[top.branch]:
			top.standing = pool.best[top.branch]
			heap.Fix(&pool.frontier, 0)
			continue
		case row < 0:
			left := 2 * top.branch
			heap.Pop(&pool.frontier)
			pool.follow(left)
			pool.follow(left + 1)
			continue
		default:
			s := pool.rows[row].slot
			top.passed = s.fits(n.ask.demand) && (top.passed || p.filter.passes(s, n.ask.clauses))
			switch {
			case !top.passed:
			case n.shuns(s.candidate):
				shunned = append(shunned, *top)
			case n.yields(s.candidate):
				pool.aside = append(pool.aside, *top)
			default:
				return s
			}
		}
		heap.Pop(&pool.frontier)
	}
	return nil
}

// prepare makes the frontier cover every slot that a member of a group, or a need
// with none, could take.
func (pool *pool) prepare(packings int, g *group) {
	if pool.packings != packings {
		pool.plant()
		pool.packings, pool.frontier, pool.aside = packings, nil, nil
		for low, high := pool.low+len(pool.rows), pool.high+len(pool.rows); low < high; low, high = (low+1)/2, high/2 {
			if low%2 == 1 {
				pool.follow(low)
			}
			if high%2 == 1 {
				pool.follow(high - 1)
			}
		}
	}
	if g != pool.asideFor || g != nil && g.departures != pool.departures {
		pool.frontier.add(pool.aside...)
		pool.aside, pool.asideFor = pool.aside[:0], g
		if g != nil {
			pool.departures = g.departures
		}
	}
}

func (pool *pool) follow(branch int) {
	if best := pool.best[branch]; !best.full() {
		pool.frontier.add(lead{standing: best, branch: branch})
	}
}
