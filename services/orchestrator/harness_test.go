package orchestrator_test

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	notifyv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/notify/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/services/orchestrator"
	"github.com/tutti-tosca/tutti/services/parser"
	"github.com/tutti-tosca/tutti/services/processor"
	"github.com/tutti-tosca/tutti/services/resolver"
)

var shop = &modelv1.DeploymentName{Name: "shop"}

// cluster is a NATS server for any number of replicas.
type cluster struct {
	*testing.T
	nats *store.Embedded
	dir  string
}

// replica is an orchestrator, as clients and agents reach it over gRPC.
type replica struct {
	*testing.T
	orchestratorv1.OrchestratorServiceClient
	changev1.ChangeServiceClient
	notifyv1.NotifyServiceClient
	agents  agentv1.AgentServiceClient
	stop    func()
	service *orchestrator.Service
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func newCluster(t *testing.T) cluster {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	server := must(store.StartEmbedded(filepath.Join(dir, "data")))(t)
	t.Cleanup(server.Close)
	return cluster{t, server, dir}
}

func newProcessor() processorv1.ProcessorServiceClient {
	return processor.New(parser.New().Client(), resolver.New().Client()).Client()
}

func (c cluster) replica(embedded bool) replica { return c.replicaWith(embedded, newProcessor()) }

func (c cluster) replicaWith(embedded bool, processor processorv1.ProcessorServiceClient) replica {
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	service := must(orchestrator.Open(c.Context(), orchestrator.Config{
		NATS: c.nats.Conn(), KeyFile: filepath.Join(c.dir, "key"), Embedded: embedded, Log: log,
		Processor: processor,
	}))(c.T)
	server, listener := rpc.NewServer(log), must(net.Listen("tcp", "127.0.0.1:0"))(c.T)
	service.RegisterPrivate(server)
	go func() { _ = server.Serve(listener) }()
	conn := must(rpc.Dial(listener.Addr().String()))(c.T)
	stop := sync.OnceFunc(func() {
		conn.Close()
		server.Stop()
		service.Close()
	})
	c.Cleanup(stop)
	return replica{c.T, orchestratorv1.NewOrchestratorServiceClient(conn), changev1.NewChangeServiceClient(conn), notifyv1.NewNotifyServiceClient(conn), agentv1.NewAgentServiceClient(conn), stop, service}
}

// request deploys one node with a create, a start and a delete. The create's
// input is too large for one NATS message.
func request(t *testing.T) *orchestratorv1.DeployRequest {
	t.Helper()
	_, pkg := completetest.Compile(t, txtar.Parse([]byte(`
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    app:
      type: Root
      interfaces:
        Standard:
          create: {implementation: x.sh, inputs: {LARGE: `+strings.Repeat("x", largeInput)+`}}
          start: x.sh
          delete: x.sh
-- x.sh --
true
`)).Files)
	return &orchestratorv1.DeployRequest{Name: shop, Package: pkg}
}

const largeInput = 1100 << 10

// end follows the run to its end, and returns the last state of each step.
func (r replica) end() (modelv1.RunState, map[string]*modelv1.StepStatus) {
	stream := must(r.Watch(r.Context(), &orchestratorv1.WatchRequest{Name: shop}))(r.T)
	steps := map[string]*modelv1.StepStatus{}
	for {
		update := must(stream.Recv())(r.T)
		for _, step := range update.GetSteps() {
			steps[step.GetId()] = step
		}
		if state := update.GetSummary().GetState(); state != modelv1.RunState_RUN_STATE_RUNNING {
			return state, steps
		}
	}
}

// puller plays an agent's side of the contract, one message at a time.
type puller struct {
	replica
	identity   *agentv1.Agent
	stream     agentv1.AgentService_PullClient
	disconnect context.CancelFunc
}

func (r replica) pull(journal string, slots uint32) puller {
	ctx, cancel := context.WithCancel(r.Context())
	p := puller{r, &agentv1.Agent{Name: "agent", Journal: journal}, must(r.agents.Pull(ctx))(r.T), cancel}
	hello := &agentv1.PullRequest{Agent: p.identity, Credits: []*agentv1.Credit{{Queue: address.OrchestratorPool.Proto(), Slots: slots}}}
	if err := p.stream.Send(hello); err != nil {
		r.Fatal(err)
	}
	return p
}

func (p puller) next() *agentv1.PullResponse { return must(p.stream.Recv())(p.T) }

// task skips repeats, which may come at any time, and expects the given step.
func (p puller) task(step string) *modelv1.Task {
	p.Helper()
	message := p.next()
	for message.GetRepeat() != nil {
		message = p.next()
	}
	if got := message.GetTask().GetStepId(); got != step {
		p.Fatalf("got %q, want the task %s", got, step)
	}
	return message.GetTask()
}

func (p puller) report(task *modelv1.TaskId, outcome modelv1.Outcome) {
	must(p.agents.Report(p.Context(), &agentv1.ReportRequest{Agent: p.identity, Task: task, Result: &modelv1.Result{Outcome: outcome}}))(p.T)
}
