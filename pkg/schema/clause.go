package schema

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Clause gives the literal operands of a validation the type of the value that
// it tests, and reports a clause that does not suit that type. It returns nil
// after an error. Whether the schema's type exists is for the caller to report.
func (c *Checker) Clause(validation *modelv1.Value, s *modelv1.Schema) *modelv1.Value {
	t, ok := c.shapeOf(s)
	if !ok {
		return validation
	}
	return c.clause(validation, t)
}

func isTested(v *modelv1.Value) bool {
	return v.GetCall().GetFunction() == "value" && len(v.GetCall().GetArguments()) == 0
}

func (c *Checker) clause(v *modelv1.Value, t shape) *modelv1.Value {
	if v.GetCall() == nil {
		return v
	}
	if v = value.Rewrite(v, func(part *modelv1.Value) *modelv1.Value { return c.clause(part, t) }); v == nil {
		return nil
	}
	name, arguments := v.GetCall().GetFunction(), v.GetCall().GetArguments()
	if len(arguments) == 0 {
		return v
	}
	switch {
	case arguments[0].GetCall().GetFunction() == "length":
		t = shape{schema: integers, primitive: Integer}
	case !isTested(arguments[0]):
		return v
	case !t.suits(name):
		c.Diagnostics.Errorf(diag.InvalidValidation, v.GetRange(), "%s does not apply to a value of type %s", name, t.schema.GetType())
		return nil
	}
	if len(arguments) != 2 || value.IsStub(arguments[1]) {
		return v
	}
	c.root = root{subject: "the operand of " + name, value: arguments[1], schema: t.schema}
	switch operand := c.operand(v, t); operand {
	case nil:
		return nil
	case arguments[1]:
		return v
	default:
		return value.InPlaceOf(value.Call(name, arguments[0], operand), v)
	}
}

// suits reports whether a function can take a value of the type as its first argument.
func (t shape) suits(test string) bool {
	is := func(primitives ...string) bool { return t.isOpen() || slices.Contains(primitives, t.primitive) }
	switch test {
	case "greater_than", "greater_or_equal", "less_than", "less_or_equal":
		return t.isScalar() || is(Integer, Float, String, Timestamp, Version)
	case "in_range":
		return t.isScalar() || is(Integer, Float, String, Timestamp, Version, Range)
	case "length":
		return is(String, Bytes, List, Map)
	case "pattern", "matches":
		return is(String)
	}
	return true
}

// operand conforms the second argument of a test whose first has the type t.
func (c *Checker) operand(test *modelv1.Value, t shape) *modelv1.Value {
	operand := test.GetCall().GetArguments()[1]
	where := site{at: test.GetRange(), operand: true}.of(operand)
	one := func(v *modelv1.Value) *modelv1.Value {
		if _, isNumber := value.Number(v); isNumber && t.primitive == Integer {
			return v
		}
		if _, isNumber := value.Number(v); isNumber && t.isScalar() && !t.data.GetUnits().GetRelaxed() {
			// The examples of 2.0 section 9.1.2.2 compare a scalar with a bare 0.
			v = value.InPlaceOf(value.Text(value.String(v)+" "+t.data.GetUnits().GetCanonical()), v)
		}
		if value.IsNull(v) && !t.isOpen() && t.primitive != Nil {
			c.mismatch(v, t, where.of(v))
			return nil
		}
		return c.conform(v, t.schema, where)
	}

	switch test.GetCall().GetFunction() {
	case "equal", "greater_than", "greater_or_equal", "less_than", "less_or_equal":
		return one(operand)
	case "valid_values":
		if operand.GetList() == nil {
			c.mismatch(operand, shape{primitive: List}, where)
			return nil
		}
		c.root.subject = "an operand of valid_values"
		return value.Rewrite(operand, one)
	case "in_range":
		if t.primitive == Range || len(operand.GetList().GetItems()) != 2 {
			return c.form(operand, shape{primitive: Range}, where)
		}
		upper := operand.GetList().GetItems()[1]
		operand = value.Rewrite(operand, func(end *modelv1.Value) *modelv1.Value {
			if end == upper && end.GetText() == value.Unbounded {
				return end
			}
			return one(end)
		})
		if operand == nil || !c.ascending(operand, where) {
			return nil
		}
	case "pattern", "matches":
		// Any string shows whether the expression compiles.
		if c.test(test, value.Text("")) == nil {
			return nil
		}
	}
	return operand
}
