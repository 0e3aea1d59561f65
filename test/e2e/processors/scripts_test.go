//go:build e2e

// Package processors_test sends artifacts to pools, nodes and subtopologies, with
// real Ansible, real Puppet and a real Docker engine.
package processors_test

import (
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func scripts(t *testing.T) (*harness.Sandbox, *harness.Recorder) {
	t.Helper()
	t.Parallel()
	s := harness.New(t)
	s.Unpack("testdata/scripts.txtar", "app")
	return s, s.Record("app")
}

func deployScripts(s *harness.Sandbox) *harness.Process {
	return s.Start("tutti", "deploy", "app/service.yaml", "--name", "app", "--compute", "local")
}

func ranInTurn(t *testing.T, r *harness.Recorder, want ...string) {
	t.Helper()
	if got := r.Begun(); !slices.Equal(got, want) {
		t.Errorf("the scripts ran as %q, want %q", got, want)
	}
}

func TestSubtopologyIsThereWhileNeeded(t *testing.T) {
	s, r := scripts(t)
	deployScripts(s).Wait().Exits(0)
	r.InOrder("before", "up", "first", "second", "down")
	if got := r.Environment("up")["COLOUR"]; got != "green" {
		t.Errorf("the subtopology got the input %q", got)
	}
	if env := r.Environment("first"); env["TUTTI_TARGET_INSTANCE"] != "server_0" || env["TUTTI_TARGET_ADDRESS"] != "127.0.0.1" {
		t.Errorf("the processor was told of %q at %q", env["TUTTI_TARGET_INSTANCE"], env["TUTTI_TARGET_ADDRESS"])
	}
	s.Tutti("undeploy", "app").Exits(0)
	ranInTurn(t, r, "before", "up", "first", "second", "down", "up", "last", "down")
}

func TestUndeployAfterFailure(t *testing.T) {
	for failing, want := range map[string][]string{
		"before": {"before"},
		"up":     {"before", "up", "down"},
		"first":  {"before", "up", "first", "down"},
		"second": {"before", "up", "first", "second", "down", "up", "last", "down"},
		"down":   {"before", "up", "first", "second", "down", "down", "up", "last", "down"},
	} {
		t.Run(failing, func(t *testing.T) {
			s, r := scripts(t)
			mend := r.Fail(failing)
			deployScripts(s).Wait().Exits(1)
			mend()
			s.Tutti("undeploy", "app").Exits(0)
			ranInTurn(t, r, want...)
		})
	}
}

func TestResumeKeepsTheSubtopology(t *testing.T) {
	s, r := scripts(t)
	mend := r.Fail("second")
	deployScripts(s).Wait().Exits(1)
	mend()
	s.Tutti("resume", "app").Exits(0)
	ranInTurn(t, r, "before", "up", "first", "second", "second", "down")
}

func TestUndeployAfterCancel(t *testing.T) {
	s, r := scripts(t)
	r.Hold("first")
	deploying := deployScripts(s)
	r.Await("begin first")
	s.Tutti("cancel", "app").Exits(0)
	deploying.Wait()
	s.Tutti("undeploy", "app").Exits(0)
	ranInTurn(t, r, "before", "up", "first", "down")
}

func TestRunsOnRequest(t *testing.T) {
	s, r := scripts(t)
	deployScripts(s).Wait().Exits(0)
	want := r.Begun()
	then := func(scripts ...string) {
		t.Helper()
		want = append(want, scripts...)
		ranInTurn(t, r, want...)
	}
	s.Tutti("run", "app", "first:Standard.create").Exits(0)
	then("before")
	s.Tutti("run", "app", "mend").Exits(0)
	then("up", "first", "down")
	r.Fail("first")
	s.Tutti("run", "app", "mend")
	then("up", "first", "second", "down")
	s.Tutti("run", "app", "first:Standard.configure").Exits(1)
	then("up", "first")
	s.Tutti("undeploy", "app").Exits(0)
	then("down", "up", "last", "down")
}
