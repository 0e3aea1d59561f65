package catalog_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/catalog"
	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/parser/normalize"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// TestParse takes each folder of an archive for a package, and makes the others parts of main.
func TestParse(t *testing.T) {
	golden.Run(t, "testdata/*.txtar", func(t *testing.T, archive *txtar.Archive) string {
		t.Helper()
		packages := map[string]*modelv1.Package{}
		for _, file := range archive.Files {
			name, path, _ := strings.Cut(file.Name, "/")
			if packages[name] == nil {
				packages[name] = &modelv1.Package{Entry: path}
			}
			packages[name].Files = append(packages[name].Files, &modelv1.File{Path: path, Content: file.Data, Size: uint64(len(file.Data)), Digest: digest.Of(file.Data)})
		}
		pkg := packages["main"]
		delete(packages, "main")
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			pkg = source.WithPart(pkg, "tutti-catalog/"+name, packages[name])
		}
		if err := source.Check(pkg); err != nil {
			t.Fatal(err)
		}
		template, diagnostics, err := catalog.Parse(pkg)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		for _, d := range diagnostics {
			fmt.Fprintf(&out, "%s:%d:%d: %s: %s\n", d.GetRange().GetFile(), d.GetRange().GetLine(), d.GetRange().GetColumn(), d.GetCode(), d.GetMessage())
		}
		for _, substitute := range template.GetSubstitutes() {
			fmt.Fprintf(&out, "%s for %s\n", substitute.GetRange().GetFile(), substitute.GetSubstitution().GetNodeType())
			for _, artifact := range normalize.Artifacts(substitute) {
				fmt.Fprintf(&out, "  uses %s\n", artifact.GetFile())
			}
		}
		if template != nil {
			fmt.Fprintln(&out, "needs", catalog.Needs(template))
		}
		return out.String()
	})
}
