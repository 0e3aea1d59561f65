package console

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// maxFailuresShown bounds the header. The run's page has them all.
const maxFailuresShown = 3

// deploymentHeader is what every page of a deployment starts with.
type deploymentHeader struct {
	Summary *modelv1.Summary
	Outputs map[string]*modelv1.Value
	// Instances counts the nodes of each template.
	Instances map[string]int
	Failures  []*modelv1.StepStatus
	// Uncertain means that a step's outcome is unknown, so the user must say whether to repeat it.
	Uncertain          bool
	Running, Resumable bool
}

func loadDeploymentHeader(v *visit) (*deploymentHeader, error) {
	status, err := v.Orchestrator.Status(v.Context(), &orchestratorv1.StatusRequest{Name: v.Name})
	if err != nil {
		return nil, err
	}
	v.Status = status.GetStatus()
	outputs, err := v.Orchestrator.Outputs(v.Context(), &orchestratorv1.OutputsRequest{Name: v.Name})
	if err != nil {
		return nil, err
	}
	h := &deploymentHeader{Summary: v.Status.GetSummary(), Outputs: outputs.GetOutputs(), Instances: map[string]int{}}
	h.Running = h.Summary.GetState() == modelv1.RunState_RUN_STATE_RUNNING
	h.Resumable = h.Summary.GetState() != modelv1.RunState_RUN_STATE_SUCCEEDED && (!h.Running || h.Summary.GetFailed() > 0)
	for _, node := range v.Status.GetNodes() {
		h.Instances[node.GetTemplate()]++
	}
	for _, step := range v.Status.GetSteps() {
		unknown := step.GetState() == modelv1.StepState_STEP_STATE_UNKNOWN
		h.Uncertain = h.Uncertain || unknown
		if unknown || step.GetState() == modelv1.StepState_STEP_STATE_FAILED {
			h.Failures = append(h.Failures, step)
		}
	}
	h.Failures = h.Failures[:min(len(h.Failures), maxFailuresShown)]
	return h, nil
}
