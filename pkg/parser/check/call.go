package check

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// infer checks the calls in an argument, and returns what is known of it.
func (c *Checker) infer(s *site, v *modelv1.Value) outcome {
	if v.GetCall() != nil {
		return c.call(s, v)
	}
	o := constant(v)
	if o.kinds&collections != 0 {
		o.constant = value.Rewrite(v, func(part *modelv1.Value) *modelv1.Value { return c.infer(s, part).constant })
	}
	return o
}

func (c *Checker) call(s *site, v *modelv1.Value) outcome {
	call := v.GetCall()
	if call.Function == "" || c.faulty[v.Range] {
		return outcome{}
	}
	arguments := make([]outcome, len(call.Arguments))
	for i, argument := range call.Arguments {
		arguments[i] = c.infer(s, argument)
	}
	switch signature, builtIn := function.Lookup(call.Function); {
	case !builtIn:
		return c.definedCall(s, v, arguments)
	case signature.IsQuery():
		return c.query(s, v, arguments)
	case !c.takes(s, v, arguments):
		return outcome{}
	case slices.ContainsFunc(arguments, func(o outcome) bool { return o.constant == nil }):
		return resultOf(call.Function, arguments)
	}
	return c.evaluate(s, v, arguments)
}

// evaluate computes a call whose arguments are all constant.
func (c *Checker) evaluate(s *site, v *modelv1.Value, arguments []outcome) outcome {
	constants := make([]*modelv1.Value, len(arguments))
	for i, a := range arguments {
		constants[i] = a.constant
	}
	call := value.At(value.Call(v.GetCall().Function, constants...), v.Range)
	call.Sensitive = s.secret
	result := c.evaluator.Evaluate(call)
	if result == nil {
		c.faulty[v.Range] = true
		return outcome{}
	}
	return constant(result)
}

// takes checks the kinds of a built-in function's arguments.
func (c *Checker) takes(s *site, v *modelv1.Value, arguments []outcome) bool {
	name, written := v.GetCall().Function, v.GetCall().Arguments
	for i, a := range arguments {
		if want := parameter(name, i, arguments, c.isStrict(v)); !a.may(want) {
			c.errorf(s, diag.InvalidArgument, v, written[i], "%s: argument %d is %s, but must be %s", name, i+1, a, want).
				Relatedf(a.origin, "it is defined here")
			return false
		}
	}
	return true
}

// parameter returns what argument i of a built-in function may be, given those before it.
func parameter(name string, i int, arguments []outcome, strict bool) kinds {
	first := arguments[0]
	switch name {
	case "and", "or", "not", "xor":
		return booleans
	case "equal":
		return at(i, every, comparableWith(first, strict))
	case "greater_than", "greater_or_equal", "less_than", "less_or_equal":
		return at(i, ordered, ordered&comparableWith(first, strict))
	case "valid_values", "in_range":
		return at(i, every, lists)
	case "matches", "pattern":
		return at(i, singles, texts)
	case "has_prefix", "has_suffix", "contains":
		return at(i, texts|lists, like(first, texts|lists))
	case "has_entry":
		return at(i, collections, every)
	case "has_key":
		return at(i, mappings, every)
	case "has_all_entries", "has_any_entry":
		return at(i, collections, lists)
	case "has_all_keys", "has_any_key":
		return at(i, mappings, lists)
	case "length":
		return texts | binaries | collections
	case "concat":
		return at(i, singles|lists, concatenated(first))
	case "join":
		return at(i, lists, singles)
	case "token":
		return at(i, singles, singles, integers)
	case "union", "intersection":
		return lists
	case "sum", "difference":
		return addend(i, arguments)
	case "product", "quotient", "remainder":
		return at(i, amounts, numbers)
	}
	return numbers
}

// at picks the kinds for a position. The last go for all that follow.
func at(i int, wanted ...kinds) kinds { return wanted[min(i, len(wanted)-1)] }

// like narrows the allowed kinds to those of another argument.
func like(other outcome, allowed kinds) kinds {
	if other.kinds == 0 {
		return allowed
	}
	return other.kinds & allowed
}

func concatenated(first outcome) kinds {
	switch {
	case !first.may(lists):
		return singles
	case !first.may(singles):
		return lists
	}
	return singles | lists
}

// comparableWith follows the evaluator, which reads a string or a number as the
// scalar, version or timestamp that it is compared with.
func comparableWith(first outcome, strict bool) kinds {
	k := first.kinds
	if k == 0 || !strict {
		return every
	}
	if first.may(numbers) {
		k |= numbers | versions
	}
	if first.may(texts) {
		k |= spelt
	}
	if first.may(spelt) {
		k |= texts
	}
	if first.may(versions) {
		k |= numbers
	}
	return k
}

// addend lets a string stand for a scalar, where another argument may be one.
func addend(i int, arguments []outcome) kinds {
	first := arguments[0]
	switch {
	case i == 0 && slices.ContainsFunc(arguments, func(o outcome) bool { return o.may(scalars) }):
		return amounts | texts
	case i == 0:
		return amounts
	case !first.may(scalars | texts):
		return numbers
	case !first.may(numbers):
		return scalars | texts
	}
	return amounts | texts
}

func calculates(name string) bool {
	switch name {
	case "sum", "difference", "product", "quotient", "remainder":
		return true
	}
	return false
}

// resultOf returns what a built-in function gives for arguments that suit it.
func resultOf(name string, arguments []outcome) outcome {
	first := arguments[0]
	switch name {
	case "length", "round", "floor", "ceil":
		return outcome{kinds: integers}
	case "join", "token":
		return outcome{kinds: texts}
	case "union", "intersection":
		return outcome{kinds: lists}
	case "concat":
		return outcome{kinds: concatenated(first) & (texts | lists)}
	}
	if !calculates(name) {
		return outcome{kinds: booleans}
	}
	var all kinds
	for _, a := range arguments {
		all |= like(a, amounts)
	}
	switch {
	case !first.may(numbers):
		return outcome{kinds: scalars, schema: first.schema}
	case first.may(scalars):
		return outcome{kinds: amounts}
	case name == "quotient" || slices.ContainsFunc(arguments, func(o outcome) bool { return o.kinds == floats }):
		return outcome{kinds: floats}
	}
	return outcome{kinds: all & numbers}
}
