package orchestrator_test

import (
	"testing"

	"github.com/tutti-tosca/tutti/pkg/engine"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// A client repeats a request whose answer it did not get, by when the run may have moved on.
func TestRepeatedRequestsTouchNoLaterFailure(t *testing.T) {
	const failed = modelv1.Outcome_OUTCOME_FAILED
	a := newCluster(t).replica(false)
	must(a.Deploy(t.Context(), request(t)))(t)
	agent := a.pull("journal", 9)
	agent.report(agent.task(create).GetId(), failed)

	skip := &orchestratorv1.ResumeRequest{Name: shop, Id: "skip", Mode: orchestratorv1.ResumeMode_RESUME_MODE_SKIP}
	must(a.Resume(t.Context(), skip))(t)
	agent.report(agent.task(start).GetId(), failed)
	if state := must(a.Resume(t.Context(), skip))(t).GetSummary().GetState(); state != modelv1.RunState_RUN_STATE_FAILED {
		t.Errorf("after the same resume again the run is %v", state)
	}

	first := &orchestratorv1.UndeployRequest{Name: shop, Id: "first"}
	must(a.Undeploy(t.Context(), first))(t)
	agent.report(agent.task(remove).GetId(), failed)
	if state := must(a.Undeploy(t.Context(), first))(t).GetSummary().GetState(); state != modelv1.RunState_RUN_STATE_FAILED {
		t.Errorf("after the same undeploy again the run is %v", state)
	}

	second := &orchestratorv1.UndeployRequest{Name: shop, Id: "second"}
	must(a.Undeploy(t.Context(), second))(t)
	agent.report(agent.task(remove).GetId(), succeeded)
	for _, again := range []*orchestratorv1.UndeployRequest{first, second} {
		if summary := must(a.Undeploy(t.Context(), again))(t).GetSummary(); !engine.Removed(summary) {
			t.Errorf("repeating the %s undeploy gave %v", again.GetId(), summary)
		}
	}
}

func TestARunWithoutAnIDGetsOneByWhichItsRepeatIsKnown(t *testing.T) {
	a := newCluster(t).replica(false)
	must(a.Deploy(t.Context(), request(t)))(t)
	agent := a.pull("journal", 9)
	agent.report(agent.task(create).GetId(), succeeded)
	agent.report(agent.task(start).GetId(), succeeded)

	run := &orchestratorv1.RunRequest{Name: shop, Workflow: "app:Standard.start"}
	must(a.OrchestratorServiceClient.Run(t.Context(), run))(t)
	run.Id = must(a.Describe(t.Context(), &orchestratorv1.DescribeRequest{Name: shop}))(t).GetPlan().GetRequest()
	agent.report(agent.task(start).GetId(), succeeded)
	if number := must(a.OrchestratorServiceClient.Run(t.Context(), run))(t).GetSummary().GetRun(); number != 2 {
		t.Errorf("the repeat began run %d", number)
	}
}
