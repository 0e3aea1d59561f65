package resolve

import "slices"

// seat gives a need a slot if there is any way to, moving others as it must. It
// searches breadth first for an augmenting path.
//
// A search that fails keeps its number, and so its marks: what it visited is
// full of needs that can go nowhere else, and the next search need not look again.
func (p *problem) seat(n *need) {
	for queue := []*need{n}; len(queue) > 0; queue = queue[1:] {
		mover := queue[0]
		if open := p.open(mover); open != nil {
			if mover != n {
				p.search++
			}
			for ; mover != nil; mover = mover.displacedBy {
				open = mover.moveTo(open)
			}
			return
		}
		for _, s := range p.visit(mover) {
			for _, holder := range s.holders {
				holder.displacedBy = mover
				queue = append(queue, holder)
			}
		}
	}
}

// open returns the best slot that has room for a need, or nil.
func (p *problem) open(n *need) *slot {
	for i := n.pool.firstOpen; ; i++ {
		switch s := p.at(n.pool, i); {
		case s == nil:
			return nil
		case s.full():
			if i == n.pool.firstOpen {
				n.pool.firstOpen++
			}
		case s.candidate != n.source:
			return s
		}
	}
}

// visit marks and returns the slots of a need that this search has not reached.
// The pool is complete by now, since open found no room in it.
func (p *problem) visit(n *need) []*slot {
	if n.pool.visited != p.search {
		n.pool.visited, n.pool.unvisited = p.search, n.pool.passed
	}
	var reached, own []*slot
	for _, s := range n.pool.unvisited {
		if s.candidate == n.source {
			own = append(own, s)
		} else if s.visited != p.search {
			s.visited = p.search
			reached = append(reached, s)
		}
	}
	n.pool.unvisited = own
	return reached
}

// moveTo seats a need, and returns the slot that it left.
func (n *need) moveTo(s *slot) *slot {
	left := n.slot
	if left != nil {
		left.holders = slices.DeleteFunc(left.holders, func(holder *need) bool { return holder == n })
	}
	if n.slot = s; s.bounded() {
		s.holders = append(s.holders, n)
	}
	return left
}
