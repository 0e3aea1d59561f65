//go:build e2e

package examples_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestWorkflows(t *testing.T) {
	s := harness.New(t)
	notes, copies := s.Mkdir("notes"), s.Mkdir("copies")
	s.Tutti("deploy", harness.Path(t, "examples/workflows"), "--name", "notes", "-i", "directory="+notes).Exits(0)
	s.Tutti("run", "notes", "backup", "-i", "to="+copies).Exits(0)
	s.Tutti("run", "notes", "backup", "-i", "to="+filepath.Join(copies, "absent")).Exits(0)
	s.Tutti("run", "notes", "diary:Backup.save", "-i", "TO="+copies).Exits(0)
	s.Tutti("undeploy", "notes").Exits(0)

	host, err := os.Hostname()
	harness.Check(t, err)
	for node, order := range map[string]string{
		"diary":   "create lock save unlock lock unlock save delete ",
		"recipes": "create lock save unlock lock unlock delete ",
	} {
		if got, want := harness.Read(t, filepath.Join(notes, node+".log")), strings.ReplaceAll(order, " ", " on "+host+"\n"); got != want {
			t.Errorf("%s recorded\n%swant\n%s", node, got, want)
		}
		if got := harness.Read(t, filepath.Join(copies, node+".txt")); got != "Notes of "+node+"\n" {
			t.Errorf("the copy of %s holds %q", node, got)
		}
	}
}
