package resolve

import (
	"cmp"
	"math"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// column is the slots of one shape and scope, in order of what a reference reads
// of them, or else by rank. A segment tree over the rows finds the best slot with
// room in any span. Branch i has the children 2i and 2i+1, and row r is the leaf
// len(rows)+r.
type column struct {
	rows []row
	// candidates counts those that have a row, in a column that is by rank.
	candidates int
	// best has the best standing under each branch.
	best []standing
	// most has, for the resources asked about, the most left under each branch.
	most map[resource][]amount
	// skips lead past the rows that a search has visited.
	skips []skip
}

type columnKey struct {
	scope     scope
	reference string
}

type row struct {
	slot  *slot
	value *modelv1.Value
	// order is the slot's place by its candidate's rank, and then by capability.
	order int
}

type cell struct {
	column *column
	row    int
}

type skip struct{ search, to int }

// standing orders slots, the best first: if they are external, the connected and
// then the least used; and then by rank. It only worsens as a slot fills.
type standing struct {
	disconnected bool
	share        float64
	taken, order int
}

func (a standing) compare(b standing) int {
	if a.disconnected != b.disconnected {
		if a.disconnected {
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(a.share, b.share), cmp.Compare(a.taken, b.taken), cmp.Compare(a.order, b.order))
}

func (a standing) full() bool { return math.IsInf(a.share, 1) }

func (r row) standing() standing {
	switch {
	case r.slot.full():
		return standing{disconnected: true, share: math.Inf(1)}
	case r.slot.candidate.GetExternal():
		return standing{r.slot.candidate.GetDisconnected(), r.slot.share(), r.slot.taken, r.order}
	}
	return standing{order: r.order}
}

// standingAlone is a row's standing by its claims, whichever needs it holds.
func (r row) standingAlone() standing {
	if c := r.slot.candidate; c.GetExternal() {
		return standing{disconnected: c.GetDisconnected(), taken: r.slot.claimed, order: r.order}
	}
	return standing{order: r.order}
}

// plant builds the tree, if it is not there yet.
func (c *column) plant() {
	if c.best != nil {
		return
	}
	c.best = make([]standing, 2*len(c.rows))
	for i, r := range c.rows {
		r.slot.cells = append(r.slot.cells, cell{c, i})
	}
	for branch := len(c.best) - 1; branch > 0; branch-- {
		c.rate(branch)
	}
}

// refresh follows a change in the load of a row's slot.
func (c *column) refresh(row int) {
	for branch := len(c.rows) + row; branch > 0; branch /= 2 {
		c.rate(branch)
	}
	for r, most := range c.most {
		for branch := len(c.rows) + row; branch > 0; branch /= 2 {
			c.gauge(r, most, branch)
		}
	}
}

func (c *column) rate(branch int) {
	switch row := branch - len(c.rows); {
	case row >= 0:
		c.best[branch] = c.rows[row].standing()
	case c.best[2*branch].compare(c.best[2*branch+1]) < 0:
		c.best[branch] = c.best[2*branch]
	default:
		c.best[branch] = c.best[2*branch+1]
	}
}

func (c *column) gauge(r resource, most []amount, branch int) {
	switch row := branch - len(c.rows); {
	case row >= 0:
		most[branch] = c.rows[row].slot.stock(r).left
	case most[2*branch].less(most[2*branch+1]):
		most[branch] = most[2*branch+1]
	default:
		most[branch] = most[2*branch]
	}
}

// mayFit is false only if no slot under a branch has room for a demand.
func (c *column) mayFit(branch int, d *demand) bool {
	for _, part := range d.plain {
		if c.mostOf(part.resource)[branch].less(part.amount) {
			return false
		}
	}
	return !c.best[branch].full()
}

func (c *column) mostOf(r resource) []amount {
	most := c.most[r]
	if most == nil {
		most = make([]amount, len(c.best))
		for branch := len(most) - 1; branch > 0; branch-- {
			c.gauge(r, most, branch)
		}
		if c.most == nil {
			c.most = map[resource][]amount{}
		}
		c.most[r] = most
	}
	return most
}

// unvisited returns the first row from some row on whose slot a search has not
// visited, or the number of rows.
func (c *column) unvisited(from, search int) int {
	if c.skips == nil {
		c.skips = make([]skip, len(c.rows))
	}
	next := func(row int) int {
		if c.skips[row].search == search {
			return c.skips[row].to
		}
		return row + 1
	}
	found := from
	for found < len(c.rows) && c.rows[found].slot.visited == search {
		found = next(found)
	}
	for from < found {
		following := next(from)
		c.skips[from] = skip{search, found}
		from = following
	}
	return found
}
