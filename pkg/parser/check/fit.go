package check

import (
	"cmp"
	"maps"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// place checks each call within v against the part of the schema that it stands for.
func (c *Checker) place(s *site, v *modelv1.Value, want *modelv1.Schema) {
	switch kind := v.GetKind().(type) {
	case *modelv1.Value_List:
		for _, item := range kind.List.Items {
			c.place(s, item, c.entry(want))
		}
	case *modelv1.Value_Map:
		for _, entry := range kind.Map.Entries {
			c.place(s, entry.Key, want.GetKey())
			c.place(s, entry.Value, cmp.Or(c.dataType(want).GetProperties()[entry.Key.GetText()].GetSchema(), c.entry(want)))
		}
	case *modelv1.Value_Call:
		wanted := c.typed(want)
		if wanted.kinds == scalars {
			c.giveUnits(s, v, want)
		}
		c.fit(s, v, c.call(s, v), wanted)
	}
}

func (c *Checker) fit(s *site, v *modelv1.Value, got, want outcome) {
	if want.kinds == 0 || got.kinds == 0 {
		return
	}
	subject := func() string {
		if v != s.whole {
			return "a part of " + s.subject()
		}
		return s.subject()
	}
	switch {
	case !c.fits(got, want, c.isStrict(v)):
		if got.kinds == want.kinds && got.kinds&collections != 0 && got.String() == want.String() {
			c.errorf(s, diag.TypeMismatch, v, nil, "each entry of %s must be %s, but %s gives entries that are each %s",
				subject(), c.typed(c.entry(want.schema)), caller(v), c.typed(c.entry(got.schema))).Relatedf(got.origin, "what it reads is defined here")
			return
		}
		c.errorf(s, diag.TypeMismatch, v, nil, "%s must be %s, but %s gives %s", subject(), want, caller(v), got).
			Relatedf(s.definition.GetRange(), "defined here").Relatedf(got.origin, "what it reads is defined here")
	case got.constant != nil:
		c.conform(s, v, got.constant, want.schema, subject())
	}
}

// conform checks a constant as completion will, and returns it in the form of its type, or nil.
func (c *Checker) conform(s *site, call, v *modelv1.Value, want *modelv1.Schema, subject string) *modelv1.Value {
	conformed := c.conformer.Conform(v, &modelv1.Definition{Range: s.definition.GetRange(), Schema: want, Sensitive: s.secret}, subject)
	if conformed == nil {
		c.faulty[call.Range] = true
	}
	return conformed
}

// fits reports whether a value might be of the wanted type. Unless strict, it may be converted.
func (c *Checker) fits(got, want outcome, strict bool) bool {
	switch {
	case got.kinds == 0 || want.kinds == 0:
		return true
	case got.kinds&want.kinds == 0:
		return got.may(convertible(want.kinds, strict))
	case got.schema == nil || want.schema == nil:
		return true
	case want.kinds == scalars:
		return c.sameUnits(got.schema.Type, want.schema.Type)
	case want.kinds&collections != 0:
		return c.fits(c.typed(c.entry(got.schema)).flat(), c.typed(c.entry(want.schema)).flat(), strict)
	}
	return true
}

// flat forgets what lies deeper, since a list type may hold itself.
func (o outcome) flat() outcome {
	if o.kinds&collections != 0 {
		o.schema = nil
	}
	return o
}

// sameUnits reports whether two scalar types have a scalar type in common.
func (c *Checker) sameUnits(a, b string) bool {
	for _, name := range append([]string{b}, c.linker.Type(syntax.DataKind, b).GetAncestors()...) {
		if len(c.linker.Type(syntax.DataKind, name).GetUnits().GetMultipliers()) > 0 && c.linker.Derives(syntax.DataKind, a, name) {
			return true
		}
	}
	return a == b
}

// convertible returns the other kinds that can be read as the wanted one.
func convertible(want kinds, strict bool) kinds {
	switch {
	case strict && want == floats:
		return integers
	case strict && want&spelt != 0:
		return texts
	case strict:
		return 0
	case want == texts:
		return singles
	case want&(numbers|versions) != 0:
		return texts | numbers
	}
	return texts
}

// giveUnits reads the operands of a calculation as the scalar that its result must be.
// Nothing else would tell the evaluator what "2 GB" is.
func (c *Checker) giveUnits(s *site, v *modelv1.Value, want *modelv1.Schema) {
	call := v.GetCall()
	if call == nil || !calculates(call.Function) || c.faulty[v.Range] {
		return
	}
	for i, operand := range call.Arguments {
		if i > 0 && call.Function != "sum" && call.Function != "difference" {
			return
		}
		if c.giveUnits(s, operand, want); value.IsText(operand) {
			call.Arguments[i] = cmp.Or(c.conform(s, v, operand, c.unitsOf(want), "an operand of "+call.Function), operand)
		}
	}
}

// unitsOf returns a scalar's schema without the validations that only the result has to pass.
func (c *Checker) unitsOf(s *modelv1.Schema) *modelv1.Schema {
	name := s.Type
	for _, ancestor := range c.dataType(s).GetAncestors() {
		if maps.Equal(c.linker.Type(syntax.DataKind, ancestor).GetUnits().GetMultipliers(), c.dataType(s).GetUnits().GetMultipliers()) {
			name = ancestor
		}
	}
	return &modelv1.Schema{Type: name}
}
