package resolve

import (
	"slices"
	"sort"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// span is the rows of a column from low up to, but not including, high.
type span struct {
	*column
	low, high int
}

func (s span) size() int { return max(s.high-s.low, 0) }

// narrow returns the shortest span that the comparisons of any one property
// leave. It holds every slot that passes the filter, and perhaps others.
func (p *problem) narrow(a *ask, in scope) span {
	all := p.ranked(a.shape, in)
	spans := []span{{all, 0, len(all.rows)}}
	if len(all.rows) <= 1 {
		return spans[0]
	}
	for _, clause := range a.clauses {
		reference, least, greatest := interval(clause)
		if reference == nil {
			continue
		}
		c := p.sorted(a.shape, in, reference)
		if c == nil {
			continue
		}
		i := slices.IndexFunc(spans, func(s span) bool { return s.column == c })
		if i < 0 {
			i, spans = len(spans), append(spans, span{c, 0, len(c.rows)})
		}
		if low, ok := p.cut(c, least.value, least.strict); ok {
			spans[i].low = max(spans[i].low, low)
		}
		if high, ok := p.cut(c, greatest.value, !greatest.strict); ok {
			spans[i].high = min(spans[i].high, high)
		}
	}
	return slices.MinFunc(spans, func(a, b span) int { return a.size() - b.size() })
}

// end is one end of an interval. Without a value, the interval is open there.
type end struct {
	value  *modelv1.Value
	strict bool
}

// interval takes apart a clause that confines a reference between constants.
func interval(clause *modelv1.Value) (reference *modelv1.Value, least, greatest end) {
	arguments := clause.GetCall().GetArguments()
	if len(arguments) != 2 {
		return nil, end{}, end{}
	}
	reference, operand := arguments[0], arguments[1]
	mirrored := reference.GetReference() == nil
	if mirrored {
		reference, operand = operand, reference
	}
	items := operand.GetList().GetItems()
	switch name := clause.GetCall().GetFunction(); {
	case reference.GetReference() == nil || !value.Known(operand):
		return nil, end{}, end{}
	case name == "equal":
		least.value, greatest.value = operand, operand
	case name == "greater_or_equal" || name == "greater_than":
		least = end{operand, name == "greater_than"}
	case name == "less_or_equal" || name == "less_than":
		greatest = end{operand, name == "less_than"}
	case name == "in_range" && !mirrored && len(items) == 2:
		if least.value = items[0]; items[1].GetText() != value.Unbounded {
			greatest.value = items[1]
		}
	case name == "valid_values" && !mirrored && len(items) == 1:
		least.value, greatest.value = items[0], items[0]
	default:
		return nil, end{}, end{}
	}
	if mirrored {
		least, greatest = greatest, least
	}
	// Slots that have no value are in no sorted column, yet they equal null.
	if value.IsNull(least.value) && value.IsNull(greatest.value) {
		return nil, end{}, end{}
	}
	return reference, least, greatest
}

// Least returns the least value that a clause allows what it reads of the candidate
// to have, or nil. A bound that is itself ruled out gives the next integer, if it is one.
func Least(clause *modelv1.Value) (*modelv1.Reference, *modelv1.Value) {
	reference, least, _ := interval(clause)
	switch {
	case value.IsNull(least.value):
		return nil, nil
	case least.strict && value.IsInt(least.value):
		return reference.GetReference(), value.InPlaceOf(value.Int(least.value.GetInteger()+1), least.value)
	}
	return reference.GetReference(), least.value
}

// ordered reports whether the values of any two rows can be compared.
func ordered(rows []row) bool {
	return !slices.ContainsFunc(rows, func(r row) bool {
		_, ok := value.Compare(r.value, rows[0].value)
		return !ok || r.value.GetVersion().GetQualifier() != ""
	})
}

// cut returns the first row whose value is at least an operand, or with above,
// greater than it. It fails if the column's order says nothing of the operand.
func (p *problem) cut(c *column, operand *modelv1.Value, above bool) (row int, ok bool) {
	if operand == nil || len(c.rows) == 0 {
		return 0, false
	}
	sample := c.rows[0].value
	if _, ok := value.Compare(sample, operand); ok {
		return sort.Search(len(c.rows), func(i int) bool {
			order, _ := value.Compare(c.rows[i].value, operand)
			return order > 0 || order == 0 && !above
		}), true
	}
	if _, number := value.Number(sample); number || value.IsText(sample) {
		return 0, false
	}
	// The evaluator reads an operand such as "2 GB" as the kind of value it meets.
	test := "greater_or_equal"
	if above {
		test = "greater_than"
	}
	return sort.Search(len(c.rows), func(i int) bool {
		return p.filter.holds(c.rows[i].slot, value.Call(test, c.rows[i].value, operand))
	}), true
}

// ranked returns the column of all the slots that suit a shape in a scope.
func (p *problem) ranked(index *shapeIndex, in scope) *column {
	c := index.columns[columnKey{scope: in}]
	if c == nil {
		var slots []*slot
		for _, candidate := range p.candidatesIn(in) {
			slots = p.appendSlots(slots, index, candidate)
		}
		c = &column{rows: make([]row, len(slots))}
		for i, s := range slots {
			c.rows[i] = row{slot: s, order: i}
			if i == 0 || s.candidate != slots[i-1].candidate {
				c.candidates++
			}
		}
		index.columns[columnKey{scope: in}] = c
	}
	return c
}

// sorted returns the column of the slots of which a reference reads anything, or
// nil if what it reads has no order.
func (p *problem) sorted(index *shapeIndex, in scope, reference *modelv1.Value) *column {
	key := columnKey{in, value.Key(reference)}
	c, ok := index.columns[key]
	if ok {
		return c
	}
	all := p.ranked(index, in).rows
	rows := make([]row, 0, len(all))
	for _, r := range all {
		if r.value = p.filter.read(r.slot, reference.GetReference()); !value.IsNull(r.value) {
			rows = append(rows, r)
		}
	}
	if ordered(rows) {
		slices.SortFunc(rows, func(a, b row) int {
			if order, _ := value.Compare(a.value, b.value); order != 0 {
				return order
			}
			return a.order - b.order
		})
		c = &column{rows: rows}
	}
	index.columns[key] = c
	return c
}
