package complete

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// calling holds the distinct calls of defined functions, which agents run.
type calling struct {
	callsByKey map[string]*definedCall
	// callsByID has a new call under a provisional id, until nameCalls numbers it.
	callsByID map[string]*definedCall
	newCalls  []*definedCall
	// referenced has the schema of each attribute that may be an argument.
	referenced map[topology.Attribute]*modelv1.Schema
}

type definedCall struct {
	*modelv1.FunctionCall
	// home and self are the scope of the first place that makes the call.
	home *completer
	self *entity
	// depth is greater than that of any call among its arguments.
	depth int
	// earlier is set if the model that is being run has it already.
	earlier bool
	// readers are the model's references to its result.
	readers []*modelv1.Reference
}

func (d *definedCall) result() *modelv1.Definition {
	return d.GetOperation().GetOutputs()[topology.CallOutput]
}

// callKey is the same for calls that give a script the same variables.
func callKey(call *modelv1.FunctionCall) string {
	key := fmt.Appendf(nil, "%q%d", call.GetFunction(), call.GetSignature())
	inputs := call.GetOperation().GetInputs()
	for i := 0; inputs[argumentName(i)] != nil; i++ {
		v := inputs[argumentName(i)].GetValue()
		key = fmt.Appendf(key, ",%t%s", value.Sensitive(v), value.Key(v))
	}
	return string(key)
}

func argumentName(index int) string { return "ARG_" + strconv.Itoa(index+1) }

// callDefined answers a call of a function that is not built in, with a reference to its result.
func (s *scope) callDefined(call *modelv1.Value, arguments []*modelv1.Value) *modelv1.Value {
	name := call.GetCall().GetFunction()
	defined := s.types.GetFunction()[name]
	switch {
	case len(defined.GetSignatures()) == 0:
		// A secret that begins with "$" reads as such a call.
		s.diagnostics.Errorf(diag.Unsupported, call.GetRange(), "function %s cannot be evaluated: it is neither built in nor defined",
			value.Describe(value.InPlaceOf(value.Text(name), call)))
		return nil
	case s.validating:
		return s.refuseCall(call, "a validation")
	case s.filtering && s.self.source.selecting:
		return s.refuseCall(call, `the filter of a "select" node`)
	case s.waiting():
		return call
	case value.Contains(value.List(arguments...), isBeyondCall):
		s.diagnostics.Errorf(diag.Unsupported, call.GetRange(), "function %q cannot be given what is read of a filter's candidate or a workflow's inputs", name).
			Hintf("call it in a property or an attribute, and read that")
		return nil
	}
	index, ok := s.chooseSignature(call, defined, arguments)
	if !ok {
		return nil
	}
	signature := defined.GetSignatures()[index]
	if signature.GetImplementation() == nil {
		s.diagnostics.Errorf(diag.Unsupported, call.GetRange(), "function %q has no implementation for these arguments", name).
			Relatedf(signature.GetRange(), "this signature takes them")
		return nil
	}
	if i := signature.GetImplementation(); i.GetProcessor() != nil || i.GetPrimary().GetProcessor() != nil {
		s.diagnostics.Errorf(diag.Unsupported, i.GetRange(), "function %q runs on the orchestrator, so it cannot have a processor", name)
		return nil
	}
	d := s.record(&modelv1.FunctionCall{
		Function: name, Signature: uint32(index), Range: call.GetRange(), Operation: s.callOperation(call, signature, arguments),
	}, arguments)
	return value.Ref(topology.CallResult(d.GetId()))
}

// isBeyondCall reports whether a part of an argument has no single value for a step to be given.
func isBeyondCall(v *modelv1.Value) bool {
	signature, builtIn := function.Lookup(v.GetCall().GetFunction())
	return builtIn && signature.IsQuery() || readsCandidate(v.GetReference())
}

func (s *scope) refuseCall(call *modelv1.Value, where string) *modelv1.Value {
	name := call.GetCall().GetFunction()
	s.diagnostics.Errorf(diag.Unsupported, call.GetRange(), "%s cannot call function %q, which runs only during the deployment", where, name).
		Relatedf(s.types.GetFunction()[name].GetRange(), "it is defined here")
	return nil
}

func (c *completion) callOperation(call *modelv1.Value, signature *modelv1.Signature, arguments []*modelv1.Value) *modelv1.Operation {
	inputs := map[string]*modelv1.Definition{"ARG_COUNT": {Value: value.Int(int64(len(arguments)))}}
	for i, argument := range arguments {
		d := &modelv1.Definition{Range: call.GetRange(), Schema: parameter(signature, i), Required: true, Sensitive: call.GetSensitive()}
		d.Value = c.converter.Conform(argument, d, argumentName(i))
		inputs[argumentName(i)] = d
	}
	result := &modelv1.Definition{
		Range: signature.GetRange(), Schema: signature.GetResult(), Required: true,
		Sensitive: call.GetSensitive() || slices.ContainsFunc(arguments, value.Sensitive),
	}
	return &modelv1.Operation{
		Implementation: signature.GetImplementation(), Inputs: inputs, Outputs: map[string]*modelv1.Definition{topology.CallOutput: result},
	}
}

// record returns the one entry for all the calls like this one. It points at the first of them.
func (s *scope) record(call *modelv1.FunctionCall, arguments []*modelv1.Value) *definedCall {
	key, made := callKey(call), &definedCall{FunctionCall: call, home: s.completer, self: s.self}
	if d := s.callsByKey[key]; d != nil {
		if !d.earlier && compareSites(made, d) < 0 {
			d.Range, d.Operation, d.home, d.self = call.GetRange(), call.GetOperation(), s.completer, s.self
		}
		return d
	}
	for r := range value.References(value.List(arguments...)) {
		if inner := s.callsByID[r.GetOwner()]; inner != nil {
			made.depth = max(made.depth, inner.depth+1)
		}
	}
	call.Id = "$" + call.GetFunction() + "#" + strconv.Itoa(len(s.newCalls))
	s.newCalls = append(s.newCalls, made)
	put(&s.callsByKey, key, made)
	put(&s.callsByID, call.GetId(), made)
	return made
}

func compareSites(a, b *definedCall) int {
	x, y, none := a.GetRange(), b.GetRange(), &entity{}
	p, q := cmp.Or(a.self, none), cmp.Or(b.self, none)
	return cmp.Or(cmp.Compare(x.GetFile(), y.GetFile()), cmp.Compare(x.GetLine(), y.GetLine()), cmp.Compare(x.GetColumn(), y.GetColumn()),
		cmp.Compare(p.index, q.index), cmp.Compare(p.id, q.id))
}

// settleCalls evaluates the properties of the calls' artifacts, and notes the
// validations of their signatures. Either may make further calls.
func (c *completer) settleCalls() {
	for i := 0; i < len(c.newCalls); i++ { //nolint:intrange // The loop adds to the slice.
		d := c.newCalls[i]
		operation, of := d.GetOperation(), "$"+d.GetFunction()
		operation.Implementation = d.home.implementation(nil, operation.GetImplementation())
		for name, input := range operation.GetInputs() {
			d.home.noteChecks(d.self, input.GetValue(), input, subject{kind: "input", name: name, operation: of})
		}
		d.home.noteChecks(d.self, value.Ref(topology.CallResult(d.GetId())), d.result(), subject{kind: "the result", operation: of})
	}
}
