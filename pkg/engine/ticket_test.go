package engine_test

import (
	"maps"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/engine"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// A restored store hands steps out again, perhaps in another order, and numbers its later runs as it did before.
func TestATaskIsNamedByItsRequestAndStepAlone(t *testing.T) {
	model, pkg := completetest.Compile(t, txtar.Parse([]byte(`
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    a: {type: Root, interfaces: {Standard: {create: {implementation: {primary: x.sh, processor: {pool: a}}}}}}
    b: {type: Root, interfaces: {Standard: {create: {implementation: {primary: x.sh, processor: {pool: b}}}}}}
-- x.sh --
`)).Files)
	claimed := func(request string, pools ...string) map[string]address.Task {
		planned, _ := plan.Deploy(model, pkg, &modelv1.PlanOptions{Pools: pools})
		planned.Request = request
		d, err := engine.Begin(nil, time.Time{}, &enginev1.Begin{Revision: &enginev1.Revision{Uid: "uid"}}, engine.Documents{Model: model, Plan: planned})
		if err != nil {
			t.Fatal(err)
		}
		tasks := map[string]address.Task{}
		for _, pool := range pools {
			claim := &enginev1.Claim{Queue: address.Queue{Pool: pool}.Proto(), Slots: 1}
			decision, err := d.Decide(time.Time{}, &enginev1.Input{Kind: &enginev1.Input_Claim{Claim: claim}})
			if len(decision.Tasks) != 1 {
				t.Fatalf("the pool %s got %v (%v)", pool, decision.Tasks, err)
			}
			tasks[pool] = address.TaskOf(decision.Tasks[0].GetId())
		}
		return tasks
	}
	before := claimed("first", "a", "b")
	if after := claimed("first", "b", "a"); !maps.Equal(before, after) || before["a"] == before["b"] {
		t.Errorf("in one order the tasks are %v, and in the other %v", before, after)
	}
	if other := claimed("second", "a", "b"); other["a"] == before["a"] {
		t.Errorf("two requests share the task %v", other["a"])
	}
}
