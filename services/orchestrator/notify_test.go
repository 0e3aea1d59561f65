package orchestrator_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	notifyv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/notify/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

func TestASurvivorRunsAWaitingErrandOnce(t *testing.T) {
	c := newCluster(t)
	_, pkg := completetest.Compile(t, txtar.Parse([]byte(`
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    app: { type: Root, interfaces: { Standard: { operations: { start: x.sh } } } }
  policies:
    - watch:
        type: tosca.policies.Root
        triggers:
          revive: { event: down, action: [call_operation: Standard.start] }
-- x.sh --
`)).Files)
	a := c.replica(false)
	must(a.Deploy(t.Context(), &orchestratorv1.DeployRequest{Name: shop, Package: pkg}))(t)
	b := c.replica(false)
	notification := &notifyv1.NotifyRequest{Name: shop, Node: "app", Event: "down", Id: "once"}
	first := must(b.Notify(t.Context(), notification))(t).GetReaction()
	a.stop()

	agent := b.pull("journal", 2)
	agent.report(agent.task(start).GetId(), succeeded)
	agent.report(agent.task(start+"@revive.1").GetId(), succeeded)
	repeat := must(b.Notify(t.Context(), notification))(t)
	if summary := repeat.GetSummary(); !proto.Equal(first, repeat.GetReaction()) || summary.GetRun() != 2 || summary.GetErrands() != 0 {
		t.Errorf("the repeat got %v, want the answer %v and no more work", repeat, first)
	}
	awaited := must(b.AwaitErrand(t.Context(), &notifyv1.AwaitErrandRequest{Name: shop, Errand: first.GetFirings()[0].GetErrands()[0]}))(t)
	if errand := awaited.GetErrand(); errand.GetRun() != 2 || errand.GetRunState() != modelv1.RunState_RUN_STATE_SUCCEEDED {
		t.Errorf("got %v, want a second run that has succeeded", errand)
	}
}
