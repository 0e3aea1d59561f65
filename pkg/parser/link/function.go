package link

import (
	"cmp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// applyFunction adds a definition's signatures. Where the function has some
// already, the first ones refine those, by position (2.0 section 10.4).
func (s Scope) applyFunction(t *modelv1.Type, d *syntax.Type) {
	if function.InVersion2(d.Name.Text) {
		s.diagnostics.Warnf(diag.Nonstandard, d.Name.Range, "function %q is built in, so $%s does not call this definition", d.Name.Text, d.Name.Text)
	}
	for i, declared := range d.Signatures {
		signature := &modelv1.Signature{
			Range:             declared.Range,
			Arguments:         s.schemas(declared.Arguments),
			OptionalArguments: s.schemas(declared.OptionalArguments),
			Variadic:          declared.Variadic != nil && *declared.Variadic,
			Result:            s.refineSchema(nil, declared.Result, nil),
		}
		if i == len(t.Signatures) {
			t.Signatures = append(t.Signatures, signature)
		} else if refined := t.Signatures[i]; !restates(declared, signature, refined) {
			s.diagnostics.Errorf(diag.InvalidRefinement, declared.Range, "only the implementation of signature %d of function %q may change", i+1, d.Name.Text).
				Relatedf(refined.Range, "it is defined here").
				Hintf("a new signature comes after the existing ones: write {} for each that stays as it is")
		}
		t.Signatures[i].Implementation = s.implementation(t.Signatures[i].Implementation, declared.Implementation)
	}
}

func (s Scope) schemas(declared []*syntax.Schema) []*modelv1.Schema {
	var schemas []*modelv1.Schema
	for _, d := range declared {
		schemas = append(schemas, cmp.Or(s.refineSchema(nil, d, nil), &modelv1.Schema{}))
	}
	return schemas
}

// restates reports whether all that d gives, which is linked as own, is as in the signature that it refines.
func restates(d *syntax.Signature, own, refined *modelv1.Signature) bool {
	return (d.Arguments == nil || slices.EqualFunc(own.Arguments, refined.Arguments, sameSchema)) &&
		(d.OptionalArguments == nil || slices.EqualFunc(own.OptionalArguments, refined.OptionalArguments, sameSchema)) &&
		(d.Variadic == nil || own.Variadic == refined.Variadic) &&
		(d.Result == nil || sameSchema(own.Result, refined.Result))
}

// sameSchema lets own leave out what refined has. A type that is unknown has been reported.
func sameSchema(own, refined *modelv1.Schema) bool {
	if own == nil || refined == nil {
		return own == nil
	}
	return (own.Type == refined.Type || own.Type == "" || refined.Type == "") &&
		(len(own.Validations) == 0 || slices.EqualFunc(own.Validations, refined.Validations, sameClause)) &&
		sameSchema(own.Key, refined.Key) && sameSchema(own.Entry, refined.Entry)
}

func sameClause(a, b *modelv1.Value) bool {
	if a.GetCall() == nil || b.GetCall() == nil {
		return value.Equal(a, b)
	}
	return a.GetCall().Function == b.GetCall().Function && slices.EqualFunc(a.GetCall().Arguments, b.GetCall().Arguments, sameClause)
}

// resolveCalls gives each call of a defined function that function's full name.
func (s Scope) resolveCalls() {
	type undefined struct {
		meant string
		near  bool
	}
	guesses := map[string]undefined{}
	for _, v := range s.names.File.Calls {
		call := v.GetCall()
		if d := s.names.Lookup(syntax.FunctionKind, call.Function); d != nil {
			call.Function = d.FullName
			continue
		}
		guess, seen := guesses[call.Function]
		if !seen {
			names := slices.DeleteFunc(slices.Collect(function.Names()), func(name string) bool { return !function.InVersion2(name) })
			guess.meant, guess.near = diag.Nearest(call.Function, slices.Values(slices.AppendSeq(names, s.Names(syntax.FunctionKind))))
			guesses[call.Function] = guess
		}
		s.undefinedCall(v, guess.meant, guess.near)
	}
}

// undefinedCall judges a call that has no definition. The standard leaves those to
// the orchestrator (2.0 section 10.4), so only a plain mistake is an error.
func (s Scope) undefinedCall(v *modelv1.Value, meant string, near bool) {
	call := v.GetCall()
	_, simple := function.Lookup(call.Function)
	switch {
	case simple:
		s.diagnostics.Errorf(diag.UnknownFunction, v.Range, "TOSCA 2.0 has no function %q", call.Function).Hintf("%s", replacement(call.Function))
	case s.Incomplete():
	case near:
		s.diagnostics.Errorf(diag.UnknownFunction, v.Range, "there is no function %q", call.Function).Hintf("did you mean %q?", meant)
	default:
		// It is not named, as it may be a secret that begins with "$".
		s.diagnostics.Warnf(diag.UnknownFunction, v.Range, "this calls a function that is neither built in nor defined").
			Hintf(`define it under "functions", or write "$$" for text that begins with "$"`)
		// The "@" keeps it apart from a function that another namespace has of that name.
		if s.set.Declaration(syntax.FunctionKind, call.Function) != nil {
			call.Function += "@"
		}
		return
	}
	v.Kind = syntax.Malformed().Kind
}

// replacement says what TOSCA 2.0 has in place of a function of 1.x.
func replacement(name string) string {
	switch name {
	case "in_range":
		return "join $greater_or_equal and $less_or_equal with $and"
	case "pattern":
		return "use $matches"
	case "get_operation_output":
		return "map the output to an attribute, and read that with $get_attribute"
	}
	return `define it under "functions"`
}

// Called returns the full names in the calls of functions that are not built in.
func (l *Linker) Called() []string {
	var names []string
	for _, scope := range l.set.Scopes {
		for _, v := range scope.File.Calls {
			names = append(names, v.GetCall().GetFunction())
		}
	}
	return names
}
