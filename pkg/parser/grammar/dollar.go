package grammar

import (
	"strings"
	"unicode"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// functionName returns the function that a string names, or "" (2.0 section 10.1).
func functionName(n *yamlfile.Node) string {
	name, marked := strings.CutPrefix(n.Text, "$")
	if !marked || strings.HasPrefix(name, "$") || strings.ContainsFunc(name, unicode.IsSpace) {
		return ""
	}
	// What follows a second "$" only tells apart the keys of one map.
	name, _, _ = strings.Cut(name, "$")
	return name
}

// dollarExpression reads a 2.0 value, in which "$" begins a function's name and "$$" stands for "$".
func (d *decoder) dollarExpression(n *yamlfile.Node) *modelv1.Value {
	if name := functionName(n); name != "" {
		return d.dollarCall(n, name, &yamlfile.Node{})
	}
	if strings.HasPrefix(n.Text, "$$") {
		return value.At(value.Text(n.Text[1:]), n.Range())
	}
	if strings.HasPrefix(n.Text, "$") {
		d.diagnostics.Warnf(diag.Nonstandard, n.Range(), `this string begins with "$" and names no function, so it is read as text`).
			Hintf(`write "$$" for the "$"`)
	}
	if n.Legacy {
		d.invalid(n, "TOSCA 2.0 does not allow the YAML tags !!binary and !!timestamp").Hintf("write a plain string")
	}
	if n.Kind != yamlfile.Map {
		return n.ValueWith(d.dollarExpression)
	}
	d.warnOfForeignCall(n)
	entries := make([]*modelv1.Entry, len(n.Entries))
	for i, e := range n.Entries {
		name := functionName(e.Key)
		if name != "" && len(n.Entries) == 1 {
			return d.dollarCall(n, name, e.Value)
		}
		if name != "" {
			d.invalid(e.Key, "a call of %q must be the only key of its map", e.Key.Text).
				Hintf(`join conditions with "$and", or write %q for a key that is text`, "$"+e.Key.Text)
			return syntax.Malformed()
		}
		entries[i] = &modelv1.Entry{Key: d.dollarExpression(e.Key), Value: d.dollarExpression(e.Value)}
	}
	return value.At(value.Map(entries...), n.Range())
}

// dollarCall leaves a function that is not built in to be found among the definitions.
func (d *decoder) dollarCall(at *yamlfile.Node, name string, given *yamlfile.Node) *modelv1.Value {
	if function.InVersion2(name) {
		return d.callOf(at, name, given)
	}
	call := callAt(at, name, d.arguments(given)...)
	d.file.Calls = append(d.file.Calls, call)
	return call
}

// condition reads a 2.0 clause: a call that gives a boolean. It returns nil after an error.
func (d *decoder) condition(e entry) *modelv1.Value {
	v := d.value(e)
	if v.GetCall() == nil && e.Value.Kind != yamlfile.Boolean {
		d.invalid(e.Value, "expected a boolean function for %q, found %s", e.Key.Text, e.Value.Kind).
			Hintf(`write one call, such as "$equal: [$value, 1]", and join several with "$and"`)
		return nil
	}
	if v.GetCall() != nil && v.GetCall().GetFunction() == "" {
		return nil
	}
	return v
}

// validationClause reads a 2.0 validation (section 9.11).
func (d *decoder) validationClause(e entry, _ *syntax.Schema) []*modelv1.Value {
	clause := d.condition(e)
	switch {
	case clause == nil:
		return nil
	case clause.GetCall().GetFunction() == "and":
		// Each part can then be reported by itself.
		return clause.GetCall().GetArguments()
	}
	return []*modelv1.Value{clause}
}
