package function

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Scope answers what a function cannot work out from its arguments. An answer
// may be a stub, such as the call or reference itself, and is not evaluated
// again. nil means that the scope has reported an error.
type Scope interface {
	// Query answers get_input, get_property and the like, and any function that
	// is not built in. The arguments, which are also the call's own, have been
	// evaluated, and may hold stubs.
	Query(call *modelv1.Value, arguments []*modelv1.Value) *modelv1.Value
	// Read answers a Reference, and follows its path.
	Read(reference *modelv1.Value) *modelv1.Value
}

// Evaluator evaluates values. It keeps the regular expressions that it compiles,
// so it pays to reuse one. It is not for concurrent use.
type Evaluator struct {
	Types *modelv1.Types
	// Without a Scope, queries and references stay as they are.
	Scope       Scope
	Diagnostics *diag.List

	patterns map[string]*regexp.Regexp
	// stack holds the arguments of the calls in progress.
	stack []*modelv1.Value
	// whole is the value that Evaluate was given.
	whole *modelv1.Value
	// tested is what value() gives during Test.
	tested *modelv1.Value
}

var errTooLarge = fmt.Errorf("the result is larger than the limit of %d MiB", value.MaxSize>>20)

// Evaluate evaluates v as far as it can be: a call with a stub among its
// arguments stays a call, with the others evaluated. A result has the range of
// its call, and is sensitive if any argument is. Evaluate returns v itself if
// it is known, and nil after an error.
func (e *Evaluator) Evaluate(v *modelv1.Value) *modelv1.Value {
	outer := e.whole
	e.whole = v
	result := e.evaluate(v)
	e.whole = outer
	return result
}

func (e *Evaluator) evaluate(v *modelv1.Value) *modelv1.Value {
	switch v.GetKind().(type) {
	case *modelv1.Value_Call:
		return e.evaluateCall(v)
	case *modelv1.Value_Reference:
		return e.ask(v)
	case *modelv1.Value_List, *modelv1.Value_Map:
		return e.evaluateParts(v)
	}
	return value.OrNull(v)
}

// Test evaluates a validation clause with v as its value().
func (e *Evaluator) Test(clause, v *modelv1.Value) *modelv1.Value {
	outer := e.tested
	e.tested = value.OrNull(v)
	result := e.Evaluate(clause)
	e.tested = outer
	return result
}

// evaluateWithin evaluates a part of parent. A call within a secret is secret.
func (e *Evaluator) evaluateWithin(part, parent *modelv1.Value) *modelv1.Value {
	if parent.GetSensitive() && unknown(part) {
		part = value.Part(part, parent)
	}
	return e.evaluate(part)
}

func (e *Evaluator) evaluateParts(v *modelv1.Value) *modelv1.Value {
	result := value.Rewrite(v, func(part *modelv1.Value) *modelv1.Value { return e.evaluateWithin(part, v) })
	if result == nil || result == v {
		return result
	}
	return e.bounded(result, v)
}

// bounded returns result, which was built from v, unless it is too large.
func (e *Evaluator) bounded(result, v *modelv1.Value) *modelv1.Value {
	if value.Size(result) > value.MaxSize {
		e.errorf(diag.LimitExceeded, v, "%v", errTooLarge)
		return nil
	}
	return result
}

func (e *Evaluator) evaluateCall(v *modelv1.Value) *modelv1.Value {
	name, written := v.GetCall().GetFunction(), v.GetCall().GetArguments()
	signature, ok := builtIn[name]
	switch {
	case !ok:
		return e.ask(v)
	case !signature.Accepts(len(written)):
		e.errorf(diag.InvalidArgument, v, "%s takes %s, not %d", name, signature.Arity(), len(written))
		return nil
	case signature.IsQuery():
		return e.ask(v)
	}

	base := len(e.stack)
	defer func() { e.stack = e.stack[:base] }()
	for _, argument := range written {
		argument = e.evaluateWithin(argument, v)
		e.stack = append(e.stack, argument)
		if decides(name, argument) && !slices.Contains(e.stack[base:], nil) {
			return resultOf(argument, v, e.stack[base:])
		}
	}
	arguments := e.stack[base:]
	switch {
	case slices.Contains(arguments, nil):
		return nil
	case !slices.ContainsFunc(arguments, unknown):
		return e.apply(signature, call{e, v, arguments})
	case slices.Equal(arguments, written):
		return v
	}
	return e.bounded(value.InPlaceOf(value.Call(name, slices.Clone(arguments)...), v), v)
}

func unknown(v *modelv1.Value) bool { return !value.Known(v) }

func (e *Evaluator) apply(signature Signature, c call) *modelv1.Value {
	result, err := signature.apply(c)
	if err != nil {
		e.report(c, err)
		return nil
	}
	return resultOf(result, c.source, c.arguments)
}

func (e *Evaluator) report(c call, err error) {
	code := diag.InvalidArgument
	switch {
	case errors.Is(err, errTooLarge):
		code = diag.LimitExceeded
	case errors.Is(err, errUnsupportedPattern):
		code = diag.Unsupported
	}
	e.errorf(code, c.source, "%s: %v", c.name(), err).Sensitive(c.sensitive())
}

// errorf withholds the source line if any part of the whole value is sensitive,
// as one line can hold many parts.
func (e *Evaluator) errorf(code diag.Code, at *modelv1.Value, format string, args ...any) diag.Finding {
	return e.Diagnostics.Errorf(code, at.GetRange(), format, args...).Sensitive(value.Sensitive(e.whole))
}

// ask answers a query or a reference.
func (e *Evaluator) ask(v *modelv1.Value) *modelv1.Value {
	if v = e.evaluateParts(v); v == nil {
		return nil
	}
	arguments, answer := v.GetCall().GetArguments(), v
	switch {
	case e.tested != nil && v.GetCall().GetFunction() == "value":
		return e.partOfTested(v)
	case e.Scope == nil:
	case v.GetCall() != nil:
		answer = e.Scope.Query(v, arguments)
	default:
		answer, arguments = e.Scope.Read(v), v.GetReference().GetPath()
	}
	if answer == nil || answer == v {
		return answer
	}
	return resultOf(answer, v, arguments)
}

func (e *Evaluator) partOfTested(v *modelv1.Value) *modelv1.Value {
	path := v.GetCall().GetArguments()
	if slices.ContainsFunc(path, unknown) {
		return v
	}
	part, err := value.Descend(e.tested, path)
	if err != nil {
		e.report(call{e, v, path}, err)
		return nil
	}
	return part
}

// resultOf gives a result the range of its source and the marks of all that it
// came from. Null stays unmarked: with the mark it would pass for redacted.
func resultOf(result, source *modelv1.Value, arguments []*modelv1.Value) *modelv1.Value {
	sensitive := source.GetSensitive() || slices.ContainsFunc(arguments, value.Sensitive)
	if source.GetRange() == nil && !sensitive {
		return result
	}
	placed := value.InPlaceOf(result, source)
	placed.Sensitive = result.GetSensitive() || sensitive && !value.IsNull(result)
	return placed
}
