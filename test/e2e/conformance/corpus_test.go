//go:build e2e

// Package conformance_test runs `tutti validate` on other people's templates.
package conformance_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/test/harness"
)

var update = flag.Bool("update", false, "rewrite "+reasonsFile)

const (
	// reasonsFile has the line and the code of each error in each invalid case.
	reasonsFile = "testdata/reasons.txt"
	leastRight  = 555
)

type verdict struct {
	Valid       bool `json:"valid"`
	Diagnostics []struct {
		Severity, Code string
		Line           int
	} `json:"diagnostics"`
}

func (v verdict) errors() string {
	var errors []string
	for _, d := range v.Diagnostics {
		if d.Severity == "error" {
			errors = append(errors, fmt.Sprintf("%d:%s", d.Line, d.Code))
		}
	}
	return strings.Join(errors, " ")
}

func TestCorpus(t *testing.T) {
	table := harness.Shared(t, "corpus/cases.tsv")
	corpus := filepath.Dir(table)
	s := offline(t)
	var wrong []string
	var reasons strings.Builder
	rows := strings.Split(strings.TrimSpace(harness.Read(t, table)), "\n")[1:]
	for _, row := range rows {
		columns := strings.Split(row, "\t")
		path, valid := columns[1], columns[2] == "valid"
		got := validate(s, filepath.Join(corpus, path), filepath.Join(corpus, "oasis-examples/profiles"))
		if got.Valid != valid {
			wrong = append(wrong, path)
		} else if !valid {
			fmt.Fprintf(&reasons, "%s %s\n", path, got.errors())
		}
	}

	right := len(rows) - len(wrong)
	t.Logf("%d of %d right", right, len(rows))
	page := harness.Read(t, harness.Path(t, "docs/conformance.md"))
	if score := fmt.Sprintf("%d of %d", right, len(rows)); right < leastRight || !strings.Contains(page, score) {
		t.Errorf("the score is %s: it must be at least %d, and stand in docs/conformance.md", score, leastRight)
	}
	slices.Sort(wrong)
	if diff := cmp.Diff(explained(page), wrong); diff != "" {
		t.Errorf("-explained in docs/conformance.md +differing from the corpus:\n%s", diff)
	}
	if *update {
		harness.Check(t, os.WriteFile(reasonsFile, []byte(reasons.String()), 0o644))
	}
	if diff := cmp.Diff(harness.Read(t, reasonsFile), reasons.String()); diff != "" {
		t.Errorf("the reasons for refusal have changed (-want +got):\n%s", diff)
	}
}

// offline returns a sandbox in which an import by URL gets no further than loopback.
func offline(t *testing.T) *harness.Sandbox {
	t.Helper()
	s := harness.New(t)
	s.Setenv("HTTP_PROXY", "http://127.0.0.1:1")
	s.Setenv("HTTPS_PROXY", "http://127.0.0.1:1")
	return s
}

func validate(s *harness.Sandbox, path, profiles string) (v verdict) {
	result := s.Tutti("validate", path, "--profile-path", profiles, "--format", "json")
	result.Decode(&v)
	if v.Valid {
		result.Exits(0)
	} else {
		result.Exits(1)
	}
	return v
}

// explained returns the cases that start the rows of the page's tables.
func explained(page string) []string {
	cases := map[string]bool{}
	for _, match := range regexp.MustCompile("(?m)^\\| `([^`]+/[^`]+)` \\|").FindAllStringSubmatch(page, -1) {
		cases[match[1]] = true
	}
	return slices.Sorted(maps.Keys(cases))
}
