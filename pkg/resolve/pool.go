package resolve

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// shapeIndex holds what the requirements of one shape share.
type shapeIndex struct {
	Shape
	fits map[string]fit // by node type
	// slots suit the shape, in order of preference. They are listed on first use.
	slots  []*slot
	listed bool
	// byValue groups the slots by what a reference reads. A nil entry is a
	// reference whose values cannot be grouped.
	byValue map[string]map[any][]*slot
	pools   map[string]*pool // by filter
}

// pool is the slots that pass one filter, found as they are asked for.
type pool struct {
	clauses  []*modelv1.Value
	untested []*slot
	passed   []*slot
	// firstOpen is an index into passed before which all are full. A full slot
	// stays full, for a need leaves it only to let another in.
	firstOpen int
	// unvisited is what search number visited has yet to reach.
	visited   int
	unvisited []*slot
}

func (p *problem) shapeIndex(shape Shape) *shapeIndex {
	index := p.shapes[shape]
	if index == nil {
		index = &shapeIndex{Shape: shape, fits: map[string]fit{}, byValue: map[string]map[any][]*slot{}, pools: map[string]*pool{}}
		p.shapes[shape] = index
	}
	return index
}

func (p *problem) fit(index *shapeIndex, c *candidate) fit {
	f, ok := index.fits[c.GetType()]
	if !ok {
		f = index.fit(p.types, c.GetType())
		index.fits[c.GetType()] = f
	}
	return f
}

func (p *problem) appendSlots(slots []*slot, index *shapeIndex, c *candidate) []*slot {
	for _, capability := range p.fit(index, c).capabilities {
		slots = append(slots, p.slot(c, capability))
	}
	return slots
}

func (p *problem) slots(index *shapeIndex) []*slot {
	if !index.listed {
		index.listed = true
		for _, c := range p.candidates {
			index.slots = p.appendSlots(index.slots, index, c)
		}
	}
	return index.slots
}

func (p *problem) poolFor(n *need) *pool {
	if n.target != nil {
		return &pool{clauses: n.GetClauses(), untested: p.appendSlots(nil, n.shape, n.target)}
	}
	key := filterKey(n.GetClauses())
	shared := n.shape.pools[key]
	if shared == nil {
		shared = &pool{clauses: n.GetClauses(), untested: p.narrow(n.shape, n.GetClauses())}
		n.shape.pools[key] = shared
	}
	return shared
}

// filterKey is the same for filters that pass the same slots. It includes how
// numbers were typed, since 1.1 and 1.10 are different versions.
func filterKey(clauses []*modelv1.Value) string {
	filter := value.List(clauses...)
	key := []byte(value.Key(filter))
	value.Contains(filter, func(part *modelv1.Value) bool {
		key = append(append(key, part.GetLiteral()...), ' ')
		return false
	})
	return string(key)
}

// at returns a pool's slot number i, or nil if it has fewer.
func (p *problem) at(pool *pool, i int) *slot {
	for i >= len(pool.passed) {
		if len(pool.untested) == 0 {
			return nil
		}
		if next := pool.untested[0]; p.filter.passes(next, pool.clauses) {
			pool.passed = append(pool.passed, next)
		}
		pool.untested = pool.untested[1:]
	}
	return pool.passed[i]
}

// narrow returns the fewest slots that any one equality clause leaves.
func (p *problem) narrow(index *shapeIndex, clauses []*modelv1.Value) []*slot {
	fewest := p.slots(index)
	for _, clause := range clauses {
		reference, operand := equality(clause)
		key, ok := hashable(operand)
		if reference == nil || !ok {
			continue
		}
		if groups := p.groups(index, reference); groups != nil && len(groups[key]) < len(fewest) {
			fewest = groups[key]
		}
	}
	return fewest
}

func (p *problem) groups(index *shapeIndex, reference *modelv1.Value) map[any][]*slot {
	name := value.Key(reference)
	groups, ok := index.byValue[name]
	if ok {
		return groups
	}
	groups = map[any][]*slot{}
	for _, s := range p.slots(index) {
		actual := p.filter.read(s, reference.GetReference())
		if key, ok := hashable(actual); ok {
			groups[key] = append(groups[key], s)
		} else if !value.IsNull(actual) {
			groups = nil
			break
		}
	}
	index.byValue[name] = groups
	return groups
}

// equality takes apart a clause that compares a reference with something.
func equality(clause *modelv1.Value) (reference, operand *modelv1.Value) {
	arguments := clause.GetCall().GetArguments()
	switch {
	case clause.GetCall().GetFunction() != "equal" || len(arguments) != 2:
		return nil, nil
	case arguments[0].GetReference() != nil:
		return arguments[0], arguments[1]
	case arguments[1].GetReference() != nil:
		return arguments[1], arguments[0]
	}
	return nil, nil
}

// hashable gives equal values the same key. It refuses the kinds that have many
// spellings, such as a scalar, which also equals text.
func hashable(v *modelv1.Value) (key any, ok bool) {
	switch kind := v.GetKind().(type) {
	case *modelv1.Value_Text:
		return kind.Text, true
	case *modelv1.Value_Boolean:
		return kind.Boolean, true
	case *modelv1.Value_Integer:
		return float64(kind.Integer), true
	case *modelv1.Value_Float:
		return kind.Float, true
	}
	return nil, false
}
