//go:build e2e

package store_test

import (
	"encoding/json"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestEventsGoOnAfterARestart(t *testing.T) {
	s := harness.New(t)
	chain(s, "shop")
	server := s.Serve().Use()
	server.Agent("--pool", "orchestrator")
	all, one := s.Start("tutti", "events"), s.Start("tutti", "events", "second", "--format", "json")
	all.Await("Following events")
	one.Await("Following events")
	s.Tutti("deploy", "shop", "--name", "first").Exits(0)
	all.Await(`(?s)first: db_0:Standard.create running.*first: deploy succeeded`)

	server.Restart()
	all.Await("Following events again")
	one.Await("Following events again")
	s.Tutti("deploy", "shop", "--name", "second").Exits(0)
	all.Await("second: deploy succeeded")
	one.Await(`"done": ?3`)
	one.Signal(syscall.SIGINT)

	var succeeded []string
	for line := range strings.Lines(one.Wait().Exits(128 + int(syscall.SIGINT)).Stdout) {
		var change struct {
			Summary struct{ Name struct{ Name string } }
			Steps   []harness.Step
		}
		if err := json.Unmarshal([]byte(line), &change); err != nil || change.Summary.Name.Name != "second" {
			t.Fatalf("got the line %q (%v)", line, err)
		}
		for _, step := range change.Steps {
			if step.State == "succeeded" {
				succeeded = append(succeeded, step.ID)
			}
		}
	}
	if want := []string{"db_0:Standard.create", "db_0:Standard.start", "api_0:Standard.create"}; !slices.Equal(succeeded, want) {
		t.Errorf("the events tell of %q", succeeded)
	}
}
