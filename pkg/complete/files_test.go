package complete_test

import (
	"io/fs"
	"os"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/complete"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/resolve"
)

func parse(tb testing.TB, text string) *modelv1.Template {
	tb.Helper()
	return parseFile(tb, fstest.MapFS{"service.yaml": {Data: []byte(text)}}, "service.yaml")
}

func parseFile(tb testing.TB, files fs.FS, entry string) *modelv1.Template {
	tb.Helper()
	parsed := parser.Parse(files, entry, parser.Options{})
	if parsed.Template == nil {
		var out printer
		for _, d := range parsed.Diagnostics {
			out.diagnostic(d)
		}
		tb.Fatalf("%s does not parse:\n%s", entry, &out)
	}
	return parsed.Template
}

// completeFile also checks that completion leaves the template as it was.
func completeFile(t *testing.T, files fs.FS, entry string, inputs map[string]string) (*modelv1.Model, []*modelv1.Diagnostic) {
	t.Helper()
	template := parseFile(t, files, entry)
	before := proto.Clone(template)
	model, diagnostics, err := complete.Complete(t.Context(), template, &modelv1.Inputs{Texts: inputs}, resolve.Local{}, complete.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !proto.Equal(template, before) {
		t.Error("the template was changed")
	}
	return model, diagnostics
}

// oasisExamples returns the folder with the examples of TOSCA 2.0, and skips the test if it is absent.
func oasisExamples(t *testing.T) string {
	t.Helper()
	const folder = "../../../shared/corpus/oasis-2.0"
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("the corpus is absent: %v", err)
	}
	return folder
}
