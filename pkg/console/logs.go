package console

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// logsPage frames what one step, or every step, has printed. The lines come by streamLog.
type logsPage struct {
	// Step is empty for all.
	Step string
	// Status is nil unless the step is of the latest run.
	Status *modelv1.StepStatus
}

func loadLogs(v *visit) (any, error) {
	page := &logsPage{Step: v.FormValue("step")}
	status, err := v.status()
	for _, step := range status.GetSteps() {
		if step.GetId() == page.Step {
			page.Status = step
		}
	}
	return page, err
}
