// Package diagnostics_test keeps the diagnostic codes, their golden cases and
// their documentation in step.
package diagnostics_test

import (
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/test/harness"
)

var (
	declaration = regexp.MustCompile(`(?m)^\t\w+ Code = "([a-z-]+)"$`)
	entry       = regexp.MustCompile("(?m)^\\| `([a-z][a-z-]*)` \\|")
	// A finding as the CLI prints it, and as the packages' golden tests do.
	printed    = regexp.MustCompile(`(?m)^(?:\S+: )?(?:error|warning): .* \[([a-z-]+)\]$`)
	positioned = regexp.MustCompile(`(?m)(?:\d+:\d+:?|^-) (?:[a-z]+[ \[])?([a-z-]+)\]?: \S`)
)

func TestEachCodeHasAnEntryInTheDocs(t *testing.T) {
	documented := matches(entry, harness.Read(t, harness.Path(t, "docs/diagnostics.md")))
	if diff := cmp.Diff(codes(t), documented); diff != "" {
		t.Errorf("-declared +documented:\n%s", diff)
	}
}

func TestEachCodeHasAGoldenCase(t *testing.T) {
	goldens := testFiles(t)
	shown := append(matches(printed, goldens), matches(positioned, goldens)...)
	for _, code := range codes(t) {
		if !slices.Contains(shown, code) {
			t.Errorf("no test shows the message and the position of %q", code)
		}
	}
}

func codes(t *testing.T) []string {
	t.Helper()
	codes := matches(declaration, harness.Read(t, harness.Path(t, "pkg/diag/codes.go")))
	if len(codes) == 0 {
		t.Fatal("found no codes")
	}
	return codes
}

// testFiles joins the tests and text archives under pkg and services.
func testFiles(t *testing.T) string {
	t.Helper()
	var all strings.Builder
	root := os.DirFS(harness.Path(t, "."))
	for _, tree := range []string{"pkg", "services"} {
		harness.Check(t, fs.WalkDir(root, tree, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".txtar") && !strings.HasSuffix(path, "_test.go") {
				return err
			}
			data, err := fs.ReadFile(root, path)
			all.Write(data)
			return err
		}))
	}
	return all.String()
}

func matches(pattern *regexp.Regexp, text string) []string {
	found := map[string]bool{}
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found[match[1]] = true
	}
	return slices.Sorted(maps.Keys(found))
}
