package schema

import (
	"cmp"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// shape is a schema together with the data type that it names.
type shape struct {
	schema *modelv1.Schema
	// data is nil for a primitive.
	data *modelv1.Type
	// primitive is the type itself or the one it derives from, if any.
	primitive string
}

// shapeOf reports false if the schema names a type that Types does not have.
func (c *Checker) shapeOf(s *modelv1.Schema) (shape, bool) {
	if s.GetType() == "" || IsPrimitive(s.GetType()) {
		return shape{schema: s, primitive: s.GetType()}, true
	}
	data := c.Types.GetData()[s.GetType()]
	t := shape{schema: s, data: data}
	if base := data.GetSchema().GetType(); IsPrimitive(base) && !t.isScalar() {
		t.primitive = base
	}
	return t, data != nil
}

func (t shape) isScalar() bool  { return t.data.GetUnits() != nil }
func (t shape) isComplex() bool { return t.primitive == "" && len(t.data.GetProperties()) > 0 }

// isOpen reports whether any value will do, as for a root data type.
func (t shape) isOpen() bool { return t.primitive == "" && !t.isScalar() && !t.isComplex() }

// isStructured reports whether values are lists or maps.
func (t shape) isStructured() bool {
	return t.primitive == List || t.primitive == Map || t.primitive == Range || t.isComplex()
}

func (t shape) key() *modelv1.Schema { return refine(t.data.GetSchema().GetKey(), t.schema.GetKey()) }

func (t shape) entry() *modelv1.Schema {
	return refine(t.data.GetSchema().GetEntry(), t.schema.GetEntry())
}

// refine lays a definition's key or entry schema over that of its data type.
func refine(base, own *modelv1.Schema) *modelv1.Schema {
	if base == nil || own == nil || base == own {
		return cmp.Or(own, base)
	}
	return &modelv1.Schema{
		Type:        cmp.Or(own.GetType(), base.GetType()),
		Validations: slices.Concat(base.GetValidations(), own.GetValidations()),
		Key:         refine(base.GetKey(), own.GetKey()),
		Entry:       refine(base.GetEntry(), own.GetEntry()),
	}
}

// want says what a value must be, with its article.
func (t shape) want() string {
	switch t.primitive {
	case Integer:
		return "an integer"
	case Boolean:
		return "true or false"
	case Bytes:
		return "bytes in base64"
	case Nil:
		return "null"
	case Range:
		return "a range, such as [1, 4] or [1, UNBOUNDED]"
	case "":
		if t.isScalar() {
			return "a " + t.schema.GetType()
		}
		return "a map of the fields of " + t.schema.GetType()
	}
	return "a " + t.primitive
}

// holdsSecret reports whether the schema has a sensitive field, at any depth.
func (c *Checker) holdsSecret(s *modelv1.Schema, seen map[string]bool) bool {
	if s == nil {
		return false
	}
	if data := c.Types.GetData()[s.GetType()]; data != nil && !seen[s.GetType()] {
		seen[s.GetType()] = true
		for _, field := range data.GetProperties() {
			if field.GetSensitive() || c.holdsSecret(field.GetSchema(), seen) {
				return true
			}
		}
		if c.holdsSecret(data.GetSchema(), seen) {
			return true
		}
	}
	return c.holdsSecret(s.GetEntry(), seen)
}
