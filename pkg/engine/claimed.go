package engine

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// Claimed returns the step that a task is the running attempt at, and the name of
// its agent. The step is nil if the task is not running.
func (d *Deployment) Claimed(task *modelv1.TaskId) (step *modelv1.Step, agent string) {
	index, ok := d.runningStep(task)
	if !ok {
		return nil, ""
	}
	return d.plan.GetSteps()[index], d.schedule.attempts[index].GetAgent().GetName()
}
