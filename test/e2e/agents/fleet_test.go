//go:build e2e

// Package agents_test enrols, drains, upgrades and revokes real agents.
package agents_test

import (
	"os/exec"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// shop returns a sandbox with a template whose one host is the node "server".
func shop(t *testing.T) (*harness.Sandbox, *harness.Recorder) {
	t.Helper()
	t.Parallel()
	s := harness.New(t)
	s.Unpack("testdata/shop.txtar", "shop")
	return s, s.Record("shop")
}

func deployOnWeb(s *harness.Sandbox) *harness.Process {
	return s.Start("tutti", "deploy", "shop", "--name", "shop", "--host", "server=web")
}

// replicas starts two, and points the sandbox's commands at the second.
func replicas(s *harness.Sandbox) (first, second *harness.Server) {
	c := s.InitCluster()
	c.StartNATS("-1")
	return c.StartReplica("tutti", "serve"), c.StartReplica("tutti", "serve").Use()
}

// startOwnCopy starts an agent whose program lies in the sandbox, and returns the program's path too.
func startOwnCopy(t *testing.T, s *harness.Sandbox, server *harness.Server, flags ...string) (*harness.Process, string) {
	t.Helper()
	program := s.Path("tutti-agent")
	// Written by this process, the file could be busy in a child that another test is forking.
	harness.Check(t, exec.Command("cp", harness.Binary(t, "tutti-agent"), program).Run())
	token := s.Write("token", []byte(server.JoinToken("--host", "web")))
	agent := s.StartProgram(program, append([]string{"--server", server.Address, "--state-dir", "state", "--join-token-file", token}, flags...)...)
	agent.Await("msg=connected")
	return agent, program
}
