package parser_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/parser/normalize"
)

const managedHeader = "tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:\n  node_templates: { app: { type: Root } }\n"

// errorCodes parses main.yaml, and returns the code of each error.
func errorCodes(files fstest.MapFS) string {
	var codes []string
	all := parser.Parse(files, "main.yaml", parser.Options{}).Diagnostics
	for i, d := range all {
		if diag.HasErrors(all[i : i+1]) {
			codes = append(codes, d.Code)
		}
	}
	return strings.Join(codes, " ")
}

func TestGroupsNestToTheLimit(t *testing.T) {
	for depth, want := range map[int]diag.Code{normalize.MaxGroupDepth: "", normalize.MaxGroupDepth + 1: diag.LimitExceeded, 2000: diag.LimitExceeded} {
		var text strings.Builder
		text.WriteString(managedHeader + "  groups:\n    g1: { type: tosca.groups.Root, members: [app] }\n")
		for i := 2; i <= depth; i++ {
			fmt.Fprintf(&text, "    g%d: { type: tosca.groups.Root, members: [g%d, app] }\n", i, i-1)
		}
		if got := errorCodes(fstest.MapFS{"main.yaml": {Data: []byte(text.String())}}); got != string(want) {
			t.Errorf("%d deep: got %q, want %q", depth, got, want)
		}
	}
}

func TestSubtopologiesChainToTheLimit(t *testing.T) {
	for length, want := range map[int]diag.Code{parser.MaxSubtopologies: "", parser.MaxSubtopologies + 1: diag.LimitExceeded} {
		files, name := fstest.MapFS{}, "main.yaml"
		for i := range length {
			next := fmt.Sprintf("sub%d.yaml", i)
			text := strings.Replace(managedHeader, "Root", "Root, artifacts: { a: { file: a.pp, processor: { node: app, template: "+next+" } } }", 1)
			files[name], name = &fstest.MapFile{Data: []byte(text)}, next
		}
		files[name] = &fstest.MapFile{Data: []byte(managedHeader)}
		if got := errorCodes(files); got != string(want) {
			t.Errorf("%d subtopologies: got %q, want %q", length, got, want)
		}
	}
}

func TestLongChainOfStepsHasOneCycle(t *testing.T) {
	const steps = 5000
	var text strings.Builder
	text.WriteString(managedHeader + "  workflows:\n    long:\n      steps:\n")
	for i := range steps {
		fmt.Fprintf(&text, "        s%d: { target: app, activities: [], on_success: s%d }\n", i, (i+1)%steps)
	}
	if got := errorCodes(fstest.MapFS{"main.yaml": {Data: []byte(text.String())}}); got != string(diag.WorkflowCycle) {
		t.Errorf("got %q, want one %s", got, diag.WorkflowCycle)
	}
}
