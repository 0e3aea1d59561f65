package typeset_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/typeset"
)

// TestMerge merges the types of b.yaml into those of a.yaml.
func TestMerge(t *testing.T) {
	golden.Run(t, "testdata/*.txtar", func(t *testing.T, archive *txtar.Archive) string {
		t.Helper()
		into, from := typesOf(t, archive, "a.yaml"), typesOf(t, archive, "b.yaml")
		before := proto.CloneOf(into)
		var diagnostics diag.List
		merged := typeset.Merge(into, from, &diagnostics)
		if !proto.Equal(into, before) {
			t.Error("Merge changed its argument")
		}
		var out strings.Builder
		for _, name := range slices.Sorted(maps.Keys(merged.GetNode())) {
			if at := merged.GetNode()[name].GetRange(); at != nil {
				fmt.Fprintf(&out, "%s from %s\n", name, at.GetFile())
			}
		}
		for _, d := range diagnostics.All() {
			fmt.Fprintf(&out, "%s: %s: %s\n", position(d.GetRange()), d.GetCode(), d.GetMessage())
			for _, related := range d.GetRelated() {
				fmt.Fprintf(&out, "  see %s\n", position(related.GetRange()))
			}
		}
		return out.String()
	})
}

func position(at *modelv1.Range) string {
	return fmt.Sprintf("%s:%d:%d", at.GetFile(), at.GetLine(), at.GetColumn())
}

func typesOf(t *testing.T, archive *txtar.Archive, entry string) *modelv1.Types {
	t.Helper()
	parsed := parser.Parse(golden.FS(archive), entry, parser.Options{})
	if parsed.Template == nil {
		t.Fatal(parsed.Diagnostics)
	}
	return parsed.Template.GetTypes()
}
