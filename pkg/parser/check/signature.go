package check

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// definedCall checks a call against its function's signatures (2.0 section 10.4).
func (c *Checker) definedCall(s *site, v *modelv1.Value, arguments []outcome) outcome {
	f := c.linker.Type(syntax.FunctionKind, v.GetCall().Function)
	if len(f.GetSignatures()) == 0 {
		return outcome{}
	}
	var result outcome
	var matched bool
	var reasons []*modelv1.Diagnostic
	for _, signature := range f.Signatures {
		var found diag.List
		if c.match(s, v, signature, arguments, &found); found.Errors() > 0 {
			reasons = found.All()
			continue
		}
		switch gives := c.typed(signature.Result); {
		case !matched:
			result, matched = gives, true
		case gives.kinds == 0 || result.kinds == 0:
			result = outcome{}
		default:
			result = outcome{kinds: result.kinds | gives.kinds}
		}
		// Only where an argument is not known yet might a later signature be the first to match.
		if !slices.ContainsFunc(arguments, func(o outcome) bool { return o.constant == nil }) {
			break
		}
	}
	switch {
	case matched:
	case len(f.Signatures) == 1:
		c.faulty[v.Range] = true
		c.diagnostics.Add(reasons...)
	default:
		finding := c.errorf(s, diag.InvalidArgument, v, nil, "no signature of function %q takes these arguments", f.Name)
		for _, signature := range f.Signatures {
			finding.Relatedf(signature.Range, "this one takes %s", describe(signature))
		}
	}
	return result
}

// match reports to found why a signature cannot take the arguments.
func (c *Checker) match(s *site, v *modelv1.Value, signature *modelv1.Signature, arguments []outcome, found *diag.List) {
	name, parameters := v.GetCall().Function, slices.Concat(signature.Arguments, signature.OptionalArguments)
	if len(arguments) < len(signature.Arguments) || len(arguments) > len(parameters) && !signature.Variadic {
		found.Errorf(diag.InvalidArgument, v.Range, "%s takes %s, and is given %d", name, describe(signature), len(arguments)).
			Relatedf(signature.Range, "its signature is here").Sensitive(s.secret)
		return
	}
	if len(parameters) == 0 {
		return
	}
	conformer := schema.Checker{Types: c.types, Mode: schema.Strict, Diagnostics: found}
	for i, a := range arguments {
		want, written := c.typed(parameters[min(i, len(parameters)-1)]), v.GetCall().Arguments[i]
		if known := cmp.Or(a.constant, written); known.GetCall() == nil {
			d := &modelv1.Definition{Range: signature.Range, Schema: want.schema, Sensitive: s.secret}
			conformer.Conform(known, d, "argument "+strconv.Itoa(i+1)+" of "+name)
		} else if !c.fits(a, want, true) {
			found.Errorf(diag.InvalidArgument, written.Range, "%s: argument %d is %s, but must be %s", name, i+1, a, want).
				Relatedf(signature.Range, "its signature is here").Sensitive(s.secret)
		}
	}
}

// describe writes a signature's arguments: "(string, integer?...)".
func describe(signature *modelv1.Signature) string {
	var names []string
	for _, s := range signature.Arguments {
		names = append(names, s.Type)
	}
	for _, s := range signature.OptionalArguments {
		names = append(names, s.Type+"?")
	}
	text := strings.Join(names, ", ")
	if signature.Variadic {
		text += "..."
	}
	return "(" + text + ")"
}
