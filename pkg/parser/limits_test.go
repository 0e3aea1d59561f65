package parser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/parser/normalize"
)

const oneNode = header + "topology_template:\n  node_templates: { app: { type: Root } }\n"

func errorCodes(result parser.Result) string {
	var codes []string
	for _, d := range result.Diagnostics {
		if d.GetSeverity() == modelv1.Severity_SEVERITY_ERROR {
			codes = append(codes, d.GetCode())
		}
	}
	return strings.Join(codes, " ")
}

func TestImportsChainToTheLimit(t *testing.T) {
	for depth, want := range map[int]diag.Code{namespace.MaxImportDepth: "", namespace.MaxImportDepth + 1: diag.LimitExceeded} {
		files, name := map[string]string{}, "main.yaml"
		for i := range depth {
			next := fmt.Sprintf("%d.yaml", i)
			files[name], name = header+"imports: ["+next+"]", next
		}
		files[name] = header
		if got := errorCodes(parseFiles(files)); got != string(want) {
			t.Errorf("%d deep: got %q, want %q", depth, got, want)
		}
	}
}

func TestTypesDeriveToTheLimit(t *testing.T) {
	for ancestors, want := range map[int]diag.Code{link.MaxAncestors: "", link.MaxAncestors + 1: diag.LimitExceeded, 2000: diag.LimitExceeded} {
		var text strings.Builder
		text.WriteString(header + "node_types:\n  t0: {}\n")
		for i := range ancestors {
			fmt.Fprintf(&text, "  t%d: {derived_from: t%d}\n", i+1, i)
		}
		if got := errorCodes(parse(text.String())); got != string(want) {
			t.Errorf("%d ancestors: got %q, want %q", ancestors, got, want)
		}
	}
}

func TestGroupsNestToTheLimit(t *testing.T) {
	for depth, want := range map[int]diag.Code{normalize.MaxGroupDepth: "", normalize.MaxGroupDepth + 1: diag.LimitExceeded, 2000: diag.LimitExceeded} {
		var text strings.Builder
		text.WriteString(oneNode + "  groups:\n    g1: { type: tosca.groups.Root, members: [app] }\n")
		for i := 2; i <= depth; i++ {
			fmt.Fprintf(&text, "    g%d: { type: tosca.groups.Root, members: [g%d, app] }\n", i, i-1)
		}
		if got := errorCodes(parse(text.String())); got != string(want) {
			t.Errorf("%d deep: got %q, want %q", depth, got, want)
		}
	}
}

func TestSubtopologiesChainToTheLimit(t *testing.T) {
	for length, want := range map[int]diag.Code{parser.MaxSubtopologies: "", parser.MaxSubtopologies + 1: diag.LimitExceeded} {
		files, name := map[string]string{}, "main.yaml"
		for i := range length {
			next := fmt.Sprintf("sub%d.yaml", i)
			text := strings.Replace(oneNode, "Root", "Root, artifacts: { a: { file: a.pp, processor: { node: app, template: "+next+" } } }", 1)
			files[name], name = text, next
		}
		files[name] = oneNode
		if got := errorCodes(parseFiles(files)); got != string(want) {
			t.Errorf("%d subtopologies: got %q, want %q", length, got, want)
		}
	}
}

func TestLongChainOfStepsHasOneCycle(t *testing.T) {
	const steps = 5000
	var text strings.Builder
	text.WriteString(oneNode + "  workflows:\n    long:\n      steps:\n")
	for i := range steps {
		fmt.Fprintf(&text, "        s%d: { target: app, activities: [], on_success: s%d }\n", i, (i+1)%steps)
	}
	if got := errorCodes(parse(text.String())); got != string(diag.WorkflowCycle) {
		t.Errorf("got %q, want one %s", got, diag.WorkflowCycle)
	}
}
