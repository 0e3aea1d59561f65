package console

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

func isPending(step *modelv1.StepStatus) bool {
	return step.GetState() == modelv1.StepState_STEP_STATE_WAITING || step.GetState() == modelv1.StepState_STEP_STATE_READY
}

// hasFailed counts a step whose outcome is unknown too.
func hasFailed(step *modelv1.StepStatus) bool {
	return step.GetState() == modelv1.StepState_STEP_STATE_FAILED || step.GetState() == modelv1.StepState_STEP_STATE_UNKNOWN
}
