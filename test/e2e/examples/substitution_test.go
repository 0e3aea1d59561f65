//go:build e2e

package examples_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestSubstitution(t *testing.T) {
	for safety, want := range map[string][]string{"single": {"only"}, "mirrored": {"mirror", "primary"}} {
		t.Run(safety, func(t *testing.T) {
			s := harness.New(t)
			shelf := s.Mkdir("shelf")
			s.Tutti("deploy", harness.Path(t, "examples/substitution"), "--name", "shelf",
				"-i", "safety="+safety, "-i", "directory="+shelf, "-i", "text=Water the fern.").Exits(0)

			notes, err := filepath.Glob(filepath.Join(shelf, "*", "note"))
			harness.Check(t, err)
			var labels []string
			for _, note := range notes {
				label, _, _ := strings.Cut(filepath.Base(filepath.Dir(note)), ".")
				labels = append(labels, label)
				if text := harness.Read(t, note); text != "Water the fern.\n" {
					t.Errorf("%s holds %q", note, text)
				}
			}
			if !slices.Equal(labels, want) {
				t.Fatalf("the folders are %q, want %q", labels, want)
			}
			if got := s.Outputs("shelf")["note"]; got != notes[len(notes)-1] {
				t.Errorf("the output is %v, and the notes are %q", got, notes)
			}

			s.Tutti("undeploy", "shelf").Exits(0)
			if left, _ := filepath.Glob(filepath.Join(shelf, "*")); len(left) > 0 {
				t.Errorf("undeploy left %q", left)
			}
		})
	}
}
