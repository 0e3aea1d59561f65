package plan

import "slices"

// maxProbes bounds the search for cycles among wishes, which could otherwise be quadratic.
const maxProbes = 1_000_000

// wish makes a vertex wait for another, unless that would close a cycle.
func wish(from, on *vertex, why *reason) link { return link{from, edge{on, why}} }

// grant adds to a graph that has no cycle each wish that closes none, the earlier
// ones first. The graph must hold all the vertices that its own and the wishes name.
func grant(graph []*vertex, wishes []link) {
	wishes = slices.DeleteFunc(slices.Clone(wishes), func(w link) bool {
		return w.from == nil || w.on == nil || w.from == w.on || w.from.settled || w.on.settled
	})
	if len(wishes) == 0 {
		return
	}
	for _, w := range wishes {
		w.from.waitFor(w.on, w.why)
	}
	knot := knots(graph)
	var doubtful []link
	for _, w := range slices.Backward(wishes) {
		w.from.waits = w.from.waits[:len(w.from.waits)-1]
	}
	for _, w := range wishes {
		if knot[w.from] == knot[w.on] {
			doubtful = append(doubtful, w)
		} else {
			w.from.waitFor(w.on, w.why)
		}
	}
	search := prober{knot: knot, seen: map[*vertex]int{}}
	for i, w := range doubtful {
		if search.probes > maxProbes {
			grantInOrder(graph, doubtful[i:])
			return
		}
		if !search.reaches(w.on, w.from) {
			w.from.waitFor(w.on, w.why)
		}
	}
}

// grantInOrder takes linear time, and may drop more than it must. It goes through the graph
// as a run would, and whenever nothing can go on, frees the first vertex that only wishes hold.
func grantInOrder(graph []*vertex, wishes []link) {
	t := trial{held: map[*vertex]*[2]int{}, dependants: map[*vertex][]hold{}, position: map[*vertex]int{}}
	graph, _ = sortFrom(graph)
	for _, v := range graph {
		t.held[v] = &[2]int{len(v.waits)}
		for _, wait := range v.waits {
			t.dependants[wait.on] = append(t.dependants[wait.on], hold{v, byWait})
		}
	}
	for _, w := range wishes {
		t.held[w.from][byWish]++
		t.dependants[w.on] = append(t.dependants[w.on], hold{w.from, byWish})
	}
	for _, v := range graph {
		t.offer(v)
	}
	for len(t.free)+len(t.wishing) > 0 {
		queue := &t.free
		if len(t.free) == 0 {
			queue = &t.wishing
		}
		v := (*queue)[0]
		*queue = (*queue)[1:]
		t.pass(v)
	}
	for _, w := range wishes {
		if t.position[w.on] < t.position[w.from] {
			w.from.waitFor(w.on, w.why)
		}
	}
}

// What holds a vertex up.
const (
	byWait = iota
	byWish
)

type hold struct {
	vertex *vertex
	by     int
}

// trial is a run through a graph and its wishes.
type trial struct {
	held          map[*vertex]*[2]int
	dependants    map[*vertex][]hold
	position      map[*vertex]int
	free, wishing []*vertex
}

func (t *trial) offer(v *vertex) {
	switch held := t.held[v]; {
	case held[byWait] > 0:
	case held[byWish] > 0:
		t.wishing = append(t.wishing, v)
	default:
		t.free = append(t.free, v)
	}
}

func (t *trial) pass(v *vertex) {
	if _, passed := t.position[v]; passed {
		return
	}
	t.position[v] = len(t.position)
	for _, h := range t.dependants[v] {
		t.held[h.vertex][h.by]--
		t.offer(h.vertex)
	}
}

// detach takes some of a vertex's waits away, and returns them as wishes.
func (v *vertex) detach(which func(edge) bool) (wishes []link) {
	v.waits = slices.DeleteFunc(v.waits, func(e edge) bool {
		if !which(e) {
			return false
		}
		wishes = append(wishes, link{v, e})
		return true
	})
	return wishes
}

// prober looks for paths within a knot.
type prober struct {
	knot          map[*vertex]*vertex
	seen          map[*vertex]int
	round, probes int
}

// reaches reports whether one vertex waits for another, however indirectly.
func (p *prober) reaches(from, to *vertex) bool {
	p.round++
	for queue := []*vertex{from}; len(queue) > 0; queue = queue[1:] {
		for _, wait := range queue[0].waits {
			p.probes++
			if wait.on == to {
				return true
			}
			if p.seen[wait.on] != p.round && p.knot[wait.on] == p.knot[to] {
				p.seen[wait.on] = p.round
				queue = append(queue, wait.on)
			}
		}
	}
	return false
}

// knots names the strongly connected component of each vertex by one of its members (Kosaraju).
func knots(graph []*vertex) map[*vertex]*vertex {
	// The sorter's shortcut for followers does not keep to a depth-first order.
	s := sorter{strict: true}
	for _, v := range graph {
		s.descend(v)
	}
	dependants := make(map[*vertex][]*vertex, len(s.order))
	for _, v := range s.order {
		v.visit = unvisited
		for _, wait := range v.waits {
			dependants[wait.on] = append(dependants[wait.on], v)
		}
	}
	knot := make(map[*vertex]*vertex, len(s.order))
	for _, first := range slices.Backward(s.order) {
		for queue := []*vertex{first}; len(queue) > 0; queue = queue[1:] {
			if v := queue[0]; knot[v] == nil {
				knot[v] = first
				queue = append(queue, dependants[v]...)
			}
		}
	}
	return knot
}
