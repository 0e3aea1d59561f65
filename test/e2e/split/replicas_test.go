//go:build e2e

package split_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestCallsSpreadOverProcessorsAndOutliveThem(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	c := s.Split()
	killed, paused, last := c.StartProcessor("--log-level", "debug"), c.StartProcessor("--log-level", "debug"), c.StartProcessor("--log-level", "debug")
	_, port, _ := net.SplitHostPort(last.Address)
	replica := c.StartReplica("tutti", "serve", "--processor", killed.Address+", "+paused.Address+",localhost:"+port)
	// A command calls again when a server is unavailable, so the replica's log is what tells.
	plan := func() { replica.Tutti("plan", harness.Path(t, "examples/no-host")).Exits(0) }
	served := func(p harness.Listener) bool { return strings.Contains(p.Output(), "grpc.method=Process") }
	harness.Eventually(t, "each processor to be called", func() bool {
		plan()
		return served(killed) && served(paused) && served(last)
	})

	killed.Kill()
	paused.Signal(syscall.SIGSTOP)
	for range 4 {
		plan()
	}
	if strings.Contains(replica.Output(), "Unavailable") {
		t.Errorf("a call failed:\n%s", replica.Output())
	}
}

// firstOfTwo runs examples/hello, with its command and agent, on the first of two
// replicas, and holds it in the middle.
func firstOfTwo(s *harness.Sandbox) (first *harness.Server, finish func()) {
	c := s.InitCluster()
	c.StartNATS("-1")
	// Until the second replica is back, all go to the first.
	second := c.StartReplica("tutti", "serve")
	second.Kill()
	first = c.StartReplica("tutti", "serve").Use()
	both := first.Address + "," + second.Address
	s.Setenv("TUTTI_SERVER", both)
	first.StartAgent(first.JoinToken("--host", "local"), "--server", both)
	r := s.RecordHello()
	release := r.Hold("greeter/start")
	deploy := deployHello(s)
	r.Await("begin greeter/start")
	second.Restart()
	return first, func() {
		release()
		deploy.Wait().Exits(0)
		finishHello(s, r)
	}
}

func TestCommandAndAgentLeaveAPausedReplica(t *testing.T) {
	t.Parallel()
	first, finish := firstOfTwo(harness.New(t))
	first.Signal(syscall.SIGSTOP)
	finish()
}

func TestStoppedReplicaHandsOverItsRun(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	first, finish := firstOfTwo(s)
	first.Signal(syscall.SIGTERM)
	var detached []*harness.Process
	s.Write("empty.yaml", []byte("tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template: { node_templates: { a: { type: Root } } }\n"))
	for i := range 4 {
		detached = append(detached, s.Start("tutti", "deploy", "empty.yaml", "--name", fmt.Sprint("during-", i), "--detach"))
	}
	first.Wait().Exits(0).Says("handing over")

	for i, command := range detached {
		command.Wait().Exits(0)
		s.AwaitState(fmt.Sprint("during-", i), "succeeded")
	}
	finish()
}

func TestReplicaWaitsForNATS(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	c := s.InitCluster()
	c.StartNATS("-1")
	c.NATS.Kill()
	replica := s.Start("tutti", append([]string{"serve", "--listen", harness.AnyPort, "--http-listen", harness.AnyPort}, c.ReplicaFlags()...)...)
	web := "https://" + replica.Await(`msg="serving HTTPS" address=(\S+)\s`)[1]
	replica.Await("waiting for NATS")
	if alive, ready := get(t, c.Dir, web+"/healthz"), get(t, c.Dir, web+"/readyz"); alive != http.StatusOK || ready != http.StatusServiceUnavailable {
		t.Errorf("without NATS, health is %d and readiness %d", alive, ready)
	}

	_, port, _ := net.SplitHostPort(c.NATS.Address)
	c.StartNATS(port)
	harness.Eventually(t, "the replica to be ready", func() bool { return get(t, c.Dir, web+"/readyz") == http.StatusOK })
	c.NATS.Kill()
	harness.Eventually(t, "the replica not to be ready", func() bool { return get(t, c.Dir, web+"/readyz") != http.StatusOK })
	replica.Signal(syscall.SIGTERM)
	replica.Wait().Exits(0)
}
