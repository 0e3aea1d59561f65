package plan

import "slices"

// order sorts a graph, and adds the waits that come from data. Those depend on
// the order in turn, which says what sets an attribute first.
func (p *planner) order(graph *[]*vertex) bool {
	roots := *graph
	sorted, cycle := sortFrom(roots)
	if cycle != nil && p.lenient {
		roots = slices.Concat(roots, sorted)
		loosen(sorted)
		sorted, cycle = sortFrom(roots)
	}
	if cycle == nil && p.waitForData(sorted) {
		sorted, cycle = sortFrom(roots)
	}
	if cycle != nil {
		p.reportDeadlock(cycle)
	}
	*graph = sorted
	rank(sorted)
	return cycle == nil
}

func rank(sorted []*vertex) {
	for i, v := range sorted {
		v.rank = i
	}
}

// loosen drops as few waits between nodes as leave a graph without a cycle.
func loosen(graph []*vertex) {
	var wishes []link
	for _, v := range graph {
		wishes = append(wishes, v.detach(func(e edge) bool { return e.why != nil && (e.on.node != v.node || !e.why.isPlace()) })...)
	}
	grant(graph, wishes)
}

type visit int8

const (
	unvisited visit = iota
	onPath
	finished
)

// sorter is a depth-first search with an explicit stack. Each root comes
// straight after what it needs, which keeps a node's steps together.
type sorter struct {
	order   []*vertex
	path    []frame
	inCycle *vertex
	// strict leaves followers to the search.
	strict bool
}

// frame is a vertex on the search's path, with the next of its waits to follow.
type frame struct {
	*vertex
	next int
}

// sortFrom puts the roots, and all that they wait for, in an order in which they
// could run. If there is none, it also returns a vertex that waits for itself.
func sortFrom(roots []*vertex) (order []*vertex, inCycle *vertex) {
	var s sorter
	for _, root := range roots {
		s.descend(root)
	}
	for _, v := range s.order {
		v.visit = unvisited
	}
	return s.order, s.inCycle
}

func (s *sorter) descend(root *vertex) {
	if root.visit != unvisited {
		return
	}
	root.visit = onPath
	s.path = append(s.path, frame{vertex: root})
	for len(s.path) > 0 {
		top := &s.path[len(s.path)-1]
		if top.next == 2*len(top.waits) {
			s.finish(top.vertex)
			s.path = s.path[:len(s.path)-1]
			continue
		}
		// The waits are gone through twice: other nodes first, then the vertex's own.
		on, secondRound := top.waits[top.next%len(top.waits)].on, top.next >= len(top.waits)
		top.next++
		switch {
		case (on.node == top.node) != secondRound:
		case on.visit == unvisited:
			on.visit = onPath
			s.path = append(s.path, frame{vertex: on})
		case on.visit == onPath && s.inCycle == nil:
			s.inCycle = on
		}
	}
}

func (s *sorter) finish(v *vertex) {
	v.visit = finished
	s.order = append(s.order, v)
	for _, follower := range v.followers {
		if !s.strict && follower.visit == unvisited && isReady(follower) {
			s.finish(follower)
		}
	}
}

func isReady(v *vertex) bool {
	for _, wait := range v.waits {
		if wait.on.visit != finished {
			return false
		}
	}
	return true
}
