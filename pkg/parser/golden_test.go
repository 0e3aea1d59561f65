package parser_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/reflect/protoreflect"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// TestGolden parses each archive, from its first file, and compares the result with the file "want".
func TestGolden(t *testing.T) {
	golden.Run(t, "testdata/*/*.txtar", func(_ *testing.T, input *txtar.Archive) string {
		return describe(parser.Parse(golden.FS(input), input.Files[0].Name, parser.Options{}))
	})
}

func describe(result parser.Result) string {
	var out strings.Builder
	for _, d := range result.Diagnostics {
		severity := strings.ToLower(strings.TrimPrefix(d.Severity.String(), "SEVERITY_"))
		fmt.Fprintf(&out, "%s: %s[%s]: %s\n", place(d.Range), severity, d.Code, d.Message)
		if d.Hint != "" {
			fmt.Fprintf(&out, "  hint: %s\n", d.Hint)
		}
		for _, related := range d.Related {
			fmt.Fprintf(&out, "  %s: %s\n", place(related.Range), related.Message)
		}
		if d.Sensitive {
			out.WriteString("  the line is hidden\n")
		}
	}
	if result.Template != nil {
		fmt.Fprintf(&out, "definitions: %v\nartifacts: %v\n", result.Definitions, result.Artifacts)
		outline(&out, "", result.Template.ProtoReflect())
	}
	return out.String()
}

func place(r *modelv1.Range) string {
	return fmt.Sprintf("%s:%d:%d-%d:%d", r.GetFile(), r.GetLine(), r.GetColumn(), r.GetEndLine(), r.GetEndColumn())
}

// outline prints a message with no ranges. Types and operations that are only built in are just named.
func outline(out *strings.Builder, indent string, m protoreflect.Message) {
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		f := fields.Get(i)
		switch name := string(f.Name()); {
		case !m.Has(f) || name == "range":
		case f.IsMap():
			entries := map[string]protoreflect.Value{}
			for k, v := range m.Get(f).Map().Range {
				entries[k.String()] = v
			}
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				outlineField(out, indent, name+" "+key, f.MapValue(), entries[key])
			}
		case f.IsList():
			for j := range m.Get(f).List().Len() {
				outlineField(out, indent, name, f, m.Get(f).List().Get(j))
			}
		default:
			outlineField(out, indent, name, f, m.Get(f))
		}
	}
}

func outlineField(out *strings.Builder, indent, label string, f protoreflect.FieldDescriptor, v protoreflect.Value) {
	switch {
	case f.Enum() != nil:
		fmt.Fprintf(out, "%s%s: %s\n", indent, label, f.Enum().Values().ByNumber(v.Enum()).Name())
		return
	case f.Message() == nil:
		fmt.Fprintf(out, "%s%s: %v\n", indent, label, v)
		return
	}
	switch m := v.Message().Interface().(type) {
	case *modelv1.Value:
		fmt.Fprintf(out, "%s%s: %s\n", indent, label, value.AppendJSON(nil, value.Redact(m)))
	case *modelv1.Type:
		fmt.Fprintf(out, "%s%s\n", indent, label)
		if m.Range != nil {
			outline(out, indent+"  ", v.Message())
		}
	case *modelv1.Definition, *modelv1.Operation, *modelv1.Interface, *modelv1.CapabilityDefinition, *modelv1.RequirementDefinition:
		if v.Message().Has(f.Message().Fields().ByName("range")) {
			fmt.Fprintf(out, "%s%s\n", indent, label)
			outline(out, indent+"  ", v.Message())
		}
	default:
		fmt.Fprintf(out, "%s%s\n", indent, label)
		outline(out, indent+"  ", v.Message())
	}
}
