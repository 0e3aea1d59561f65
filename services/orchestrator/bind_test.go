package orchestrator_test

import (
	"context"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
)

// lateRequest has two clients, which choose a store by the role that it reports.
func lateRequest(t *testing.T) *orchestratorv1.DeployRequest {
	t.Helper()
	_, pkg := completetest.Compile(t, txtar.Parse([]byte(`
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  Store:
    derived_from: tosca.nodes.Root
    attributes: {role: {type: string}}
    interfaces: {Standard: {operations: {create: {implementation: x.sh, outputs: {ROLE: [SELF, role]}}}}}
  Client:
    derived_from: tosca.nodes.Root
    requirements: [store: {capability: tosca.capabilities.Node, node: Store, occurrences: [1, 1]}]
    interfaces:
      Standard: {operations: {create: {implementation: x.sh, inputs: {ROLE: {type: string, default: {get_attribute: [SELF, store, role]}}}}}}
topology_template:
  inputs:
    role: {type: string, default: none}
  node_templates:
    app:
      type: Client
      requirements: [store: {runtime: true, node_filter: {properties: [role: {equal: {get_input: role}}]}}]
    db: {type: Store}
    fussy:
      type: Client
      requirements: [store: {runtime: true, node_filter: {properties: [role: {equal: archive}]}}]
    slow: {type: Root, interfaces: {Standard: {create: x.sh}}}
-- x.sh --
`)).Files)
	return &orchestratorv1.DeployRequest{Name: shop, Package: pkg, Inputs: &modelv1.Inputs{Texts: map[string]string{"role": "primary"}}}
}

// stuck is a processor that never finishes a sequel.
type stuck struct {
	processorv1.ProcessorServiceClient
	entered chan struct{}
}

func (s stuck) Process(ctx context.Context, request *processorv1.ProcessRequest, _ ...grpc.CallOption) (*processorv1.ProcessResponse, error) {
	if request.GetSequel() == nil {
		return s.ProcessorServiceClient.Process(ctx, request)
	}
	close(s.entered)
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestSurvivorRepeatsABindingAndKeepsARunningTask(t *testing.T) {
	c := newCluster(t)
	processor := stuck{newProcessor(), make(chan struct{})}
	a := c.replicaWith(false, processor)
	must(a.Deploy(t.Context(), lateRequest(t)))(t)
	first := a.pull("journal", 2)
	db, slow := first.task("db_0:Standard.create"), first.task("slow_0:Standard.create")
	must(a.agents.Report(t.Context(), &agentv1.ReportRequest{Agent: first.identity, Task: db.GetId(), Result: &modelv1.Result{
		Outcome: succeeded, Variables: map[string][]byte{"ROLE": []byte("primary")},
	}}))(t)
	<-processor.entered
	b := c.replica(false)
	a.stop()

	agent := b.pull("journal", 2)
	app := agent.task(create)
	if got := app.GetInputs()["ROLE"].GetText(); got != "primary" {
		t.Errorf("the app read the role %q", got)
	}
	agent.report(app.GetId(), succeeded)
	agent.report(slow.GetId(), succeeded)
	state, steps := b.end()
	if state != modelv1.RunState_RUN_STATE_FAILED {
		t.Errorf("the run ended as %v", state)
	}
	for _, id := range []string{"app_0.store.0:bind", create, slow.GetStepId()} {
		if step := steps[id]; step.GetState() != modelv1.StepState_STEP_STATE_SUCCEEDED || step.GetAttempt() != 1 {
			t.Errorf("%s ended as %v", id, step)
		}
	}
	if cause := steps["fussy_0.store.0:bind"].GetCause(); !strings.Contains(cause, `"archive"`) || !strings.Contains(cause, `"primary"`) {
		t.Errorf("the cause %q lacks the clause or the value", cause)
	}
}
