//go:build e2e

// Package split_test runs nats-server and each of the five services as a process
// of its own, on loopback.
package split_test

import (
	"os"
	"slices"
	"syscall"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"

	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/test/harness"
)

func deployHello(s *harness.Sandbox) *harness.Process {
	return s.Start("tutti", "deploy", "hello", "--name", "hello", "--compute", "local", "-i", "directory="+s.Temp)
}

// finishHello checks a deployment that has succeeded, removes it, and checks
// that no script ran twice.
func finishHello(s *harness.Sandbox, r *harness.Recorder) {
	s.VisitHello("hello", "Hello, world!")
	s.RemoveHello("hello")
	scripts := []string{"guestbook/create", "greeter/start", "visitor/start", "greeter/stop", "guestbook/delete"}
	r.Ran(scripts...)
	r.InOrder(scripts...)
}

func TestHello(t *testing.T) {
	s := harness.New(t)
	c := start(s)
	r := s.RecordHello()

	deployHello(s).Wait().Exits(0)
	s.Tutti("logs", "hello").Exits(0).Says("Hello, world!")
	finishHello(s, r)
	if _, err := os.Stat(s.Home); !os.IsNotExist(err) {
		t.Errorf("a command that has a server made %s", s.Home)
	}

	for _, process := range []*harness.Process{c.agent.Process, c.Orchestrator.Process, c.Processor.Process, c.Resolver.Process, c.Parser.Process} {
		process.Signal(syscall.SIGTERM)
		process.Wait().Exits(0)
	}
}

func TestKilledOrchestratorGoesOnAndRepeatsNothing(t *testing.T) {
	s := harness.New(t)
	c := start(s)
	r := s.RecordHello()
	release := r.Hold("greeter/start")
	deploy := deployHello(s)
	r.Await("begin greeter/start")

	// The script ends while there is nobody to report to.
	c.Orchestrator.Kill()
	release()
	r.Await("end greeter/start")
	c.Orchestrator.Restart()

	deploy.Wait().Exits(0)
	finishHello(s, r)
}

func TestRunNeedsNeitherItsCommandNorItsFirstAgent(t *testing.T) {
	s := harness.New(t)
	c := start(s)
	r := s.RecordHello()
	release := r.Hold("guestbook/create")
	deploy := deployHello(s)
	r.Await("begin guestbook/create")

	deploy.Kill()
	c.agent.Restart()
	release()

	s.AwaitState("hello", "succeeded")
	finishHello(s, r)
}

func TestHealthAndReflection(t *testing.T) {
	c := harness.New(t).Split()
	authority := authorityOf(t, c.Dir)
	for name, server := range map[string]struct {
		address      string
		role, caller pki.Role
	}{
		"tutti.parser.v1.ParserService":             {c.Parser.Address, pki.Parser, pki.Processor},
		"tutti.resolver.v1.ResolverService":         {c.Resolver.Address, pki.Resolver, pki.Processor},
		"tutti.processor.v1.ProcessorService":       {c.Processor.Address, pki.Processor, pki.Orchestrator},
		"tutti.orchestrator.v1.OrchestratorService": {c.Orchestrator.Address, pki.Orchestrator, ""},
		"tutti.agent.v1.AgentService":               {c.Orchestrator.Address, pki.Orchestrator, ""},
	} {
		t.Run(name, func(t *testing.T) {
			conn, err := rpc.Dial(server.address, rpc.WithTLS(as(authority, server.caller, server.role)))
			harness.Check(t, err)
			defer conn.Close()

			health, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
			if health.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
				t.Errorf("its health is %s (%v)", health.GetStatus(), err)
			}
			if services := listServices(t, conn, c.Orchestrator.Token); !slices.Contains(services, name) {
				t.Errorf("reflection lists only %q", services)
			}
		})
	}
}

func listServices(t *testing.T, conn *grpc.ClientConn, token string) (names []string) {
	t.Helper()
	stream, err := grpc_reflection_v1.NewServerReflectionClient(conn).ServerReflectionInfo(bearing(t, token))
	harness.Check(t, err)
	harness.Check(t, stream.Send(&grpc_reflection_v1.ServerReflectionRequest{
		MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{},
	}))
	response, err := stream.Recv()
	harness.Check(t, err)
	for _, service := range response.GetListServicesResponse().GetService() {
		names = append(names, service.GetName())
	}
	return names
}

func TestAgentOnlyDialsOut(t *testing.T) {
	c := start(harness.New(t))
	listens := func(p *harness.Process) bool {
		return slices.ContainsFunc(harness.NetworkSockets(p.PID()), func(s harness.Socket) bool { return s.Listening })
	}
	harness.Eventually(t, "the agent to connect", func() bool { return len(harness.NetworkSockets(c.agent.PID())) > 0 })
	if listens(c.agent.Process) || !listens(c.Orchestrator.Process) {
		t.Errorf("the agent listens: %t; the orchestrator listens: %t", listens(c.agent.Process), listens(c.Orchestrator.Process))
	}
}
