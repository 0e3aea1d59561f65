package orchestrator

import (
	"context"
	"errors"

	"github.com/tutti-tosca/tutti/pkg/address"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// RunErrand implements owner.ErrandRunner.
func (b binder) RunErrand(ctx context.Context, name address.Deployment, errand *enginev1.Errand) (string, error) {
	if run := errand.GetRun(); run != nil {
		response, err := b.runOnRequest(ctx, name, &orchestratorv1.RunRequest{Id: errand.GetId(), Workflow: run.GetWorkflow(), Inputs: run.GetInputs()})
		if err == nil && response.GetSummary() == nil {
			err = explain(response.GetDiagnostics())
		}
		return "", err
	}
	return "", errors.New("changes cannot be begun from the agenda yet")
}
