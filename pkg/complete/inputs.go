package complete

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func (c *completer) readInputs(given *modelv1.Inputs) {
	for name := range given.GetTexts() {
		c.checkDeclared(name, nil)
	}
	for name, v := range given.GetValues() {
		c.checkDeclared(name, v.GetRange())
	}
	for name, d := range c.template.GetInputs() {
		about := subject{kind: "input", name: name}
		if slices.Contains(given.GetSensitive(), name) {
			d = proto.CloneOf(d)
			d.Sensitive = true
		}
		if v := c.readInput(about, d, given); v == nil {
			c.inputs[name] = &task{done: true}
		} else {
			c.inputs[name] = c.valueTask(nil, v, d, about)
		}
	}
}

func (c *completer) checkDeclared(name string, at *modelv1.Range) {
	declared := c.template.GetInputs()
	if _, ok := declared[name]; ok {
		return
	}
	// With no definition, nothing says that the value on the line is not a secret.
	inFile := at != nil
	if nearest, ok := diag.Nearest(name, maps.Keys(declared)); ok && !inFile {
		at = declared[nearest].GetRange()
	}
	c.diagnostics.Errorf(diag.UndeclaredInput, cmp.Or(at, c.template.GetRange()), "the template has no input %q", name).
		Suggest(name, maps.Keys(declared)).Sensitive(inFile || at != nil && schema.SensitiveName(name))
}

// readInput returns null for an optional input with no value, and nil after an error.
func (c *completer) readInput(about subject, d *modelv1.Definition, given *modelv1.Inputs) *modelv1.Value {
	text, isText := given.GetTexts()[about.name]
	v := given.GetValues()[about.name]
	if !isText && value.IsNull(v) {
		v = cmp.Or(d.GetValue(), d.GetDefault())
		if v == nil && d.GetRequired() {
			c.diagnostics.Errorf(diag.MissingInput, d.GetRange(), "%s is required, but has no value", about).
				Hintf("give it with -i %s=VALUE, or in an inputs file", about.name)
			return nil
		}
		return cmp.Or(v, value.Null())
	}
	if d.GetValue() != nil {
		c.diagnostics.Errorf(diag.FixedValue, d.GetRange(), "%s has a fixed value, and cannot be given another", about).
			Sensitive(d.GetSensitive())
		return nil
	}

	var findings diag.List
	if isText {
		checker := schema.Checker{Types: c.types, Mode: schema.Convert, Diagnostics: &findings}
		v = checker.ReadText(text, d, about.String())
	} else {
		checker := schema.Checker{Types: c.types, Mode: schema.Lenient, Diagnostics: &findings}
		v = checker.Conform(v, d, about.String())
	}
	for _, finding := range findings.All() {
		// The command line is no place that a range can point to.
		if isText || finding.GetRange() == nil {
			finding.Range = d.GetRange()
		}
		c.diagnostics.Add(finding)
	}
	return v
}
