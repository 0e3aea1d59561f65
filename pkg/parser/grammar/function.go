package grammar

import (
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// function reads a function definition (2.0 section 10.4).
func (d *decoder) function(e entry) *syntax.Type {
	t := &syntax.Type{Kind: syntax.FunctionKind, Name: nameOf(e.Key)}
	if strings.Contains(t.Name.Text, "$") {
		d.invalid(e.Key, `the name of a function cannot contain "$"`).Hintf(`only a call begins with it`)
	}
	d.fields(e, "a function definition",
		required(into("signatures", &t.Signatures, d.signatures)),
		into("description", &t.Description, d.description),
		into("metadata", &t.Metadata, d.metadata),
	)
	return t
}

func (d *decoder) signatures(e entry) []*syntax.Signature {
	if e.Value.Kind == yamlfile.List && len(e.Value.Items) == 0 {
		d.invalid(e.Value, "a function needs at least one signature")
	}
	return listOf(d, d.signature)(e)
}

func (d *decoder) signature(e entry) *syntax.Signature {
	s := &syntax.Signature{Range: e.Value.Range()}
	d.fields(e, "a signature",
		into("arguments", &s.Arguments, listOf(d, d.signatureSchema)),
		into("optional_arguments", &s.OptionalArguments, listOf(d, d.signatureSchema)),
		into("variadic", &s.Variadic, d.boolean),
		into("result", &s.Result, d.signatureSchema),
		into("implementation", &s.Implementation, d.implementation),
	)
	return s
}

// signatureSchema reads a schema that has nothing to inherit its type from.
func (d *decoder) signatureSchema(e entry) *syntax.Schema {
	errors := d.diagnostics.Errors()
	s := d.schema(e)
	if !s.Type.Given() && d.diagnostics.Errors() == errors {
		d.diagnostics.Errorf(diag.MissingKey, e.Value.Range(), `a schema needs "type"`)
	}
	return s
}
