//go:build e2e

package agents_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/test/harness"
)

func hasStep(s *harness.Sandbox, operation, state string) bool {
	return slices.ContainsFunc(s.Status("shop").Steps, func(step harness.Step) bool {
		return strings.HasSuffix(step.ID, operation) && step.State == state
	})
}

func TestRevokingAtAnotherReplica(t *testing.T) {
	s, r := shop(t)
	first, second := replicas(s)
	first.Agent("--host", "spare")
	s.Tutti("agent", "revoke", "spare").Exits(0)
	if inventory := s.Tutti("inventory", "list").Exits(0).Stdout; strings.Contains(inventory, "spare") {
		t.Errorf("the inventory still has the host:\n%s", inventory)
	}

	agent := first.Agent("--host", "web")
	release := r.Hold("create")
	deploy := deployOnWeb(s)
	r.Await("begin create")
	s.Tutti("agent", "revoke", "web").Exits(0)
	agent.Wait().Exits(1).Says("has been revoked")
	deploy.Wait().Exits(1).Says("the agent was revoked")
	if !hasStep(s, "create", "unknown") {
		t.Errorf("want the create to be unknown in %+v", s.Status("shop"))
	}
	first.AwaitAgent("web", "revoked")
	release()
	r.Await("end create")

	// The machine enrols again, and a copy of its old key stays shut out.
	s.Write("copy/credentials", []byte(harness.Read(t, filepath.Join(agent.StateDir, "credentials"))))
	agent.Restart("--join-token-file", s.Write("again", []byte(second.JoinToken("--host", "web"))))
	agent.AwaitConnection()
	s.Start("tutti-agent", "--state-dir", "copy").Wait().Exits(1).Says("has been revoked")
	s.Tutti("resume", "shop", "--skip").Exits(0)
	r.Ran("create", "start")
}

func TestAnAgentThatJoinsAnotherProjectLeavesItsResultsBehind(t *testing.T) {
	s, r := shop(t)
	server := s.Serve().Use()
	agent := server.Agent("--host", "web")
	release := r.Hold("create")
	deploy := deployOnWeb(s)
	r.Await("begin create")
	s.Tutti("agent", "revoke", "web").Exits(0)
	deploy.Wait().Exits(1)
	release()

	s.Setenv("TUTTI_PROJECT", "other")
	s.Setenv("TUTTI_JOIN_TOKEN", server.JoinToken("--host", "web"))
	agent.Restart()
	agent.AwaitConnection()
	deployOnWeb(s).Wait().Exits(0)
	r.Ran("create", "create", "start")
}

func TestDrain(t *testing.T) {
	s, r := shop(t)
	first, second := replicas(s)
	agent := first.Agent("--host", "web")
	release := r.Hold("create")
	deploy := deployOnWeb(s)
	r.Await("begin create")
	drain := s.Start("tutti", "agent", "drain", "web")
	drain.Await("Waiting for 1 operation")
	second.AwaitAgent("web", "draining")
	release()
	drain.Wait().Exits(0).Says("is drained")
	if !slices.Contains(r.Journal(), "end create") {
		t.Error("the drain ended before the script")
	}

	agent.Restart()
	agent.AwaitConnection()
	// An agent that came later has been served, so the drained one has been passed over.
	first.Agent("--pool", "orchestrator")
	s.Tutti("deploy", harness.Path(t, "examples/no-host"), "--name", "other").Exits(0)
	first.AwaitAgent("web", "drained")
	r.Ran("create")

	s.Tutti("agent", "undrain", "web").Exits(0)
	deploy.Wait().Exits(0)
	r.Ran("create", "start")
}

func TestUpgradeWhileAScriptRuns(t *testing.T) {
	s, r := shop(t)
	server := s.Serve().Use()
	agent, program := startOwnCopy(t, s, server)
	old := harness.Read(t, program)
	running := func() string { return harness.Read(t, fmt.Sprintf("/proc/%d/exe", agent.PID())) }
	release := r.Hold("create")
	deploy := deployOnWeb(s)
	r.Await("begin create")

	upgrade := func(binary string) harness.Result { return s.Tutti("agent", "upgrade", "--all", "--binary", binary) }
	upgrade(s.Write("text", []byte("#!/bin/sh\n"))).Exits(1).Says("is not a Linux program")
	upgrade("/bin/false").Exits(1).Says("does not run here")
	upgrade("/bin/true").Exits(1).Says("is not tutti-agent")
	if harness.Read(t, program) != old || running() != old || server.Agents()["web"].UpgradeFailure == "" {
		t.Fatal("want the old program, and the failure listed")
	}

	newer := old + "what follows a program changes only its digest"
	upgrade(s.Write("newer", []byte(newer))).Exits(0).Says(`The agent "web" runs`)
	if harness.Read(t, program) != newer || running() != newer {
		t.Error("the agent does not run the new program")
	}
	if web := server.Agents()["web"]; web.Program != digest.Of([]byte(newer)) || web.UpgradeFailure != "" {
		t.Errorf("the list has %+v", web)
	}
	release()
	deploy.Wait().Exits(0)
	r.Ran("create", "start")
	s.Tutti("logs", "shop").Exits(0).Says("create: begin", "create: end")
}
