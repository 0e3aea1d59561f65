package orchestrator_test

import (
	"errors"
	"log/slog"
	"net"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/services/orchestrator"
)

// door serves one host's share of a service.
func door(t *testing.T, service *orchestrator.Service, host string) *grpc.ClientConn {
	t.Helper()
	server, listener := rpc.NewServer(slog.New(slog.DiscardHandler)), must(net.Listen("tcp", "127.0.0.1:0"))(t)
	service.RegisterHost(server, host, func() {})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	conn := must(rpc.Dial(listener.Addr().String()))(t)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func TestAHostsSocketServesOnlyThatHost(t *testing.T) {
	c, ctx := newCluster(t), t.Context()
	service := must(orchestrator.Open(ctx, orchestrator.Config{
		NATS: c.nats.Conn(), KeyFile: filepath.Join(c.dir, "key"), Processor: newProcessor(), Log: slog.New(slog.DiscardHandler),
	}))(t)
	t.Cleanup(service.Close)
	_, pkg := completetest.Compile(t, txtar.Parse([]byte(`
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    a: {type: Compute, interfaces: {Standard: {create: a.sh}}}
    b: {type: Compute, interfaces: {Standard: {create: b.sh}}}
-- a.sh --
echo a
-- b.sh --
echo b
`)).Files)
	options := &modelv1.PlanOptions{Hosts: map[string]string{"a": "alpha", "b": "beta"}}
	for _, host := range options.GetHosts() {
		if err := service.ListHost(ctx, address.DefaultProject, host); err != nil {
			t.Fatal(err)
		}
	}
	must(service.Deploy(ctx, &orchestratorv1.DeployRequest{Name: shop, Package: pkg, Options: options}))(t)

	pull := func(host, name string, queue address.Queue) (*modelv1.Task, error) {
		stream := must(agentv1.NewAgentServiceClient(door(t, service, host)).Pull(ctx))(t)
		if err := stream.Send(&agentv1.PullRequest{
			Agent: &agentv1.Agent{Name: name, Journal: "journal"}, Credits: []*agentv1.Credit{{Queue: queue.Proto(), Slots: 1}},
		}); err != nil {
			t.Fatal(err)
		}
		response, err := stream.Recv()
		return response.GetTask(), err
	}
	own := must(pull("alpha", "alpha", address.Queue{Host: "alpha"}))(t)
	other := must(pull("beta", "beta", address.Queue{Host: "beta"}))(t)

	// This door handed out no task, as after another command has taken over.
	conn := door(t, service, "alpha")
	alpha := agentv1.NewAgentServiceClient(conn)
	fetch := func(task *modelv1.Task, digest string) error {
		_, err := must(alpha.Fetch(ctx, &agentv1.FetchRequest{Task: task.GetId(), Digest: digest}))(t).Recv()
		return err
	}
	report := func(task *modelv1.Task, name string) error {
		_, err := alpha.Report(ctx, &agentv1.ReportRequest{Agent: &agentv1.Agent{Name: name}, Task: task.GetId()})
		return err
	}
	second := func(_ *modelv1.Task, err error) error { return err }
	for what, err := range map[string]error{
		"another host's queue":        second(pull("alpha", "alpha", address.Queue{Host: "beta"})),
		"a pool":                      second(pull("alpha", "alpha", address.OrchestratorPool)),
		"another agent's name":        second(pull("alpha", "beta", address.Queue{Host: "alpha"})),
		"another's files":             fetch(own, other.GetManifest()),
		"files for another's task":    fetch(other, other.GetManifest()),
		"a report of another's task":  report(other, "alpha"),
		"a report under another name": report(other, "beta"),
	} {
		if !errors.Is(err, fault.ErrForbidden) {
			t.Errorf("%s gave %v, want a refusal", what, err)
		}
	}
	if err := errors.Join(fetch(own, own.GetManifest()), report(own, "alpha")); err != nil {
		t.Errorf("the host's own task: %v", err)
	}
	if _, err := orchestratorv1.NewOrchestratorServiceClient(conn).List(ctx, &orchestratorv1.ListRequest{}); err == nil {
		t.Error("the public API answered")
	}
}
