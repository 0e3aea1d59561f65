// Package valuetest lets tests write values as YAML, and read findings as text.
package valuetest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// Read reads a value in which {$name: [arguments]} is a call, $value is value(),
// {$secret: v} is a sensitive v, and $later is a reference.
func Read(tb testing.TB, text string) *modelv1.Value {
	tb.Helper()
	var diagnostics diag.List
	v := yamlfile.ReadValue("test.yaml", []byte(text), &diagnostics)
	if v == nil {
		tb.Fatalf("%s: %s", text, Findings(&diagnostics))
	}
	return expand(v)
}

func expand(v *modelv1.Value) *modelv1.Value {
	switch v.GetText() {
	case "$value":
		return value.InPlaceOf(value.Call("value"), v)
	case "$later":
		return value.InPlaceOf(value.Ref(&modelv1.Reference{Owner: "db", Name: "later"}), v)
	}
	if entries := v.GetMap().GetEntries(); len(entries) == 1 {
		if name, ok := strings.CutPrefix(entries[0].GetKey().GetText(), "$"); ok {
			operand := expand(entries[0].GetValue())
			if name == "secret" {
				return value.MarkSensitive(operand)
			}
			return value.InPlaceOf(value.Call(name, operand.GetList().GetItems()...), v)
		}
	}
	return value.Rewrite(v, expand)
}

// Findings prints one line for each diagnostic: its place, code, message, hint
// and related places, and whether its source line is withheld.
func Findings(diagnostics *diag.List) string {
	var lines []string
	for _, d := range diagnostics.All() {
		line := fmt.Sprintf("%s %s: %s", place(d.GetRange()), d.GetCode(), d.GetMessage())
		if d.GetSeverity() == modelv1.Severity_SEVERITY_WARNING {
			line = "warning " + line
		}
		if d.GetHint() != "" {
			line += "; " + d.GetHint()
		}
		for _, related := range d.GetRelated() {
			line += fmt.Sprintf(" (%s %s)", place(related.GetRange()), related.GetMessage())
		}
		if d.GetSensitive() {
			line += " [withheld]"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// Outcome prints the findings and then, unless it is nil, the result as redacted JSON.
func Outcome(result *modelv1.Value, diagnostics *diag.List) string {
	outcome := Findings(diagnostics) + "\n"
	if result != nil {
		outcome += string(value.AppendJSON(nil, value.Redact(result)))
	}
	return strings.TrimSpace(outcome)
}

func place(at *modelv1.Range) string { return fmt.Sprintf("%d:%d", at.GetLine(), at.GetColumn()) }
