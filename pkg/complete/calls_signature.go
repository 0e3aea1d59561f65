package complete

import (
	"cmp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// chooseSignature returns the first signature that takes the arguments (2.0
// section 10.4). One that is known only at run time counts by its declared type.
func (s *scope) chooseSignature(call *modelv1.Value, defined *modelv1.Type, arguments []*modelv1.Value) (index int, ok bool) {
	var fitting []int
	signatures := defined.GetSignatures()
	for i, signature := range signatures {
		if fits, certain := s.takes(signature, arguments); fits && certain && len(fitting) == 0 {
			return i, true
		} else if fits {
			fitting = append(fitting, i)
		}
	}
	if len(fitting) == 1 {
		return fitting[0], true
	}
	problem := "no signature of function %q takes these arguments"
	if len(fitting) > 1 {
		problem = "the signature of function %q cannot be chosen: an argument's type is known only at run time"
	}
	finding := s.diagnostics.Errorf(diag.InvalidArgument, call.GetRange(), problem, call.GetCall().GetFunction()).
		Relatedf(defined.GetRange(), "it is defined here").Sensitive(slices.ContainsFunc(arguments, value.Sensitive))
	if len(fitting) > 1 {
		finding.Hintf("give the argument to an attribute that has a type, and read that")
	}
	return 0, false
}

// takes reports whether a signature may take the arguments, and whether each one's type was known.
func (c *completion) takes(signature *modelv1.Signature, arguments []*modelv1.Value) (fits, certain bool) {
	least := len(signature.GetArguments())
	if len(arguments) < least || len(arguments) > least+len(signature.GetOptionalArguments()) && !signature.GetVariadic() {
		return false, false
	}
	certain = true
	strict := schema.Checker{Types: c.types, Mode: schema.Strict, Diagnostics: &diag.List{}}
	for i, argument := range arguments {
		wanted := parameter(signature, i)
		switch have, want := c.primitive(c.stubType(argument)), c.primitive(wanted.GetType()); {
		case !value.IsStub(argument):
			if strict.Conform(argument, &modelv1.Definition{Schema: wanted}, "") == nil {
				return false, false
			}
		case want == "", have == want, have == schema.Integer && want == schema.Float, schema.Derives(c.types.GetData(), have, want):
		case have == "":
			certain = false
		default:
			return false, false
		}
	}
	return true, certain
}

// parameter returns the schema of an argument, which is nil if any will do.
func parameter(signature *modelv1.Signature, index int) *modelv1.Schema {
	all := slices.Concat(signature.GetArguments(), signature.GetOptionalArguments())
	if len(all) == 0 {
		return nil
	}
	return all[min(index, len(all)-1)]
}

// primitive returns the primitive that a type refines, or else the type.
func (c *completion) primitive(name string) string {
	return cmp.Or(c.types.GetData()[name].GetSchema().GetType(), name)
}

// stubType returns the type that a stub will have, or "" if that cannot be told.
func (c *completion) stubType(v *modelv1.Value) string {
	if name := v.GetCall().GetFunction(); name == "join" || name == "token" ||
		name == "concat" && slices.ContainsFunc(v.GetCall().GetArguments(), value.IsText) {
		return schema.String
	}
	r := v.GetReference()
	of := c.referenced[topology.AttributeOf(r)]
	if d := c.callsByID[r.GetOwner()]; d != nil {
		of = d.result().GetSchema()
	}
	for _, key := range r.GetPath() {
		of = c.partSchema(of, key)
	}
	return of.GetType()
}
