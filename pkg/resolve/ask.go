package resolve

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// scope is where to look: at one target, at a template's instances, or in a place.
type scope struct {
	target   *candidate
	template string
	external bool
}

// ask is what a need wants, whatever its source. Needs that want the same share
// one, and so all the work on it.
type ask struct {
	shape   *shapeIndex
	clauses []*modelv1.Value
	demand  *demand
	// pools has one pool for each scope, in order of preference.
	pools []*pool
	// width is at least the number of slots that suit it.
	width int
	// hopeless says that no arrangement has room for one more of it.
	hopeless bool
	// reason is the last that was given, which holds for any need bound to reasonFor.
	reason    *modelv1.Reason
	reasonFor *slot
}

type askKey struct {
	shape  *shapeIndex
	filter string
	demand *demand
	scopes [2]scope
	count  int // of scopes
}

// shapeIndex holds what the requirements of one shape share.
type shapeIndex struct {
	Shape
	fits    map[string]fit // by node type
	columns map[columnKey]*column
	// description is the shape in words.
	description string
}

func (p *problem) askOf(n *need, target *candidate) *ask {
	key := askKey{shape: p.shapeIndex(ShapeOf(n.Requirement, n.source.GetType())), filter: filterKey(n.GetClauses()), demand: p.demandOf(n.Requirement)}
	scopes := appendScopes(key.scopes[:0], n.Requirement, target)
	key.count = len(scopes)
	a := p.asks[key]
	if a == nil {
		a = &ask{shape: key.shape, clauses: n.GetClauses(), demand: key.demand}
		for _, in := range scopes {
			pool := &pool{scope: in, span: p.narrow(a, in), packings: -1}
			a.pools, a.width = append(a.pools, pool), a.width+pool.size()
		}
		p.asks[key] = a
	}
	return a
}

// appendScopes appends one scope or two.
func appendScopes(scopes []scope, r *resolutionv1.Requirement, target *candidate) []scope {
	switch {
	case target != nil:
		return append(scopes, scope{target: target})
	case r.GetTemplate() != "":
		return append(scopes, scope{template: r.GetTemplate()})
	case len(r.GetPlaces()) == 0:
		return append(scopes, scope{}, scope{external: true})
	}
	for _, place := range r.GetPlaces() {
		if in := (scope{external: place == resolutionv1.Place_PLACE_EXTERNAL}); !slices.Contains(scopes, in) {
			scopes = append(scopes, in)
		}
	}
	return scopes
}

// reaches reports whether a candidate is somewhere that the ask looks.
func (a *ask) reaches(c *candidate) bool {
	return slices.ContainsFunc(a.pools, func(pool *pool) bool { return pool.scope.has(c) })
}

func (in scope) has(c *candidate) bool {
	switch {
	case in.target != nil:
		return c == in.target
	case in.template != "":
		return c.GetTemplate() == in.template
	}
	return c.GetExternal() == in.external
}

// filterKey is the same for filters that pass the same slots and are spelled
// alike. It includes how numbers were typed, since 1.1 and 1.10 are different
// versions, and what is sensitive.
func filterKey(clauses []*modelv1.Value) string {
	key := make([]byte, 0, 128)
	for _, clause := range clauses {
		key = append(key, value.Key(clause)...)
		value.Contains(clause, func(part *modelv1.Value) bool {
			key = append(append(append(key, part.GetLiteral()...), part.GetScalar().GetText()...), ' ')
			if part.GetSensitive() {
				key = append(key, '!')
			}
			return false
		})
	}
	return string(key)
}

func (p *problem) shapeIndex(shape Shape) *shapeIndex {
	index := p.shapes[shape]
	if index == nil {
		index = &shapeIndex{Shape: shape, fits: map[string]fit{}, columns: map[columnKey]*column{}, description: shape.String()}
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
		if !slices.Contains(c.GetWithheld(), capability) {
			slots = append(slots, p.slot(c, capability))
		}
	}
	return slots
}
