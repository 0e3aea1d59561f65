package check

import (
	"cmp"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// kinds is a set of the forms that a value can have.
type kinds uint

const (
	texts kinds = 1 << iota
	integers
	floats
	scalars
	booleans
	timestamps
	versions
	binaries
	lists
	mappings

	numbers     = integers | floats
	amounts     = numbers | scalars
	collections = lists | mappings
	singles     = lists - 1
	every       = singles | collections
	ordered     = texts | amounts | timestamps | versions
	// spelt are the kinds that are written as strings.
	spelt = scalars | timestamps | versions | binaries
)

// kindOf holds the form of each primitive type's values.
var kindOf = map[string]kinds{
	schema.String: texts, schema.Integer: integers, schema.Float: floats, schema.Scalar: scalars, schema.Boolean: booleans,
	schema.Timestamp: timestamps, schema.Version: versions, schema.Bytes: binaries,
	schema.List: lists, schema.Range: lists, schema.Map: mappings,
}

// String lists the kinds as a message would: "a string or a list".
func (k kinds) String() string {
	if k&singles == singles {
		k = k&collections | texts
	}
	var names []string
	for i, name := range [...]string{
		"a string", "an integer", "a float", "a scalar", "a boolean", "a timestamp", "a version", "bytes", "a list", "a map",
	} {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}

// outcome is what is known of a value. The zero outcome knows nothing.
type outcome struct {
	// kinds is zero if the value could be of any kind.
	kinds kinds
	// schema is the declared one, if there is any, and origin is where.
	schema *modelv1.Schema
	origin *modelv1.Range
	// constant is the value itself, if it depends on nothing.
	constant *modelv1.Value
}

func (o outcome) may(k kinds) bool { return o.kinds == 0 || o.kinds&k != 0 }

func (o outcome) String() string {
	if name := o.schema.GetType(); name != "" && !schema.IsPrimitive(name) {
		return "a " + name
	}
	return o.kinds.String()
}

func constant(v *modelv1.Value) outcome {
	return outcome{kinds: kindOf[schema.PrimitiveOf(v)], constant: v}
}

// typed returns what is known of a value that has a schema.
func (c *Checker) typed(s *modelv1.Schema) outcome {
	data := c.dataType(s)
	o := outcome{schema: s, kinds: kindOf[cmp.Or(data.GetSchema().GetType(), s.GetType())]}
	switch {
	case data.GetUnits() != nil:
		o.kinds = scalars
	case o.kinds == 0 && len(data.GetProperties()) > 0:
		o.kinds = mappings
	}
	return o
}

// dataType returns nil for a primitive.
func (c *Checker) dataType(s *modelv1.Schema) *modelv1.Type {
	if s.GetType() == "" || schema.IsPrimitive(s.Type) {
		return nil
	}
	return c.linker.Type(syntax.DataKind, s.Type)
}

// entry returns the schema of the entries of a list or map, or nil.
func (c *Checker) entry(s *modelv1.Schema) *modelv1.Schema {
	if s.GetEntry().GetType() != "" {
		return s.Entry
	}
	return c.dataType(s).GetSchema().GetEntry()
}
