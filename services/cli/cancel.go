package cli

import (
	"context"

	"github.com/spf13/cobra"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

func (a *app) cancelCommand() *cobra.Command {
	return a.deploymentCommand(&cobra.Command{
		Use:   "cancel NAME",
		Short: "Stop a run, and end its scripts",
	}, a.cancel)
}

func (a *app) cancel(ctx context.Context, s *session, name *modelv1.DeploymentName) error {
	response, err := start(ctx, s, client.Cancel, &orchestratorv1.CancelRequest{Name: name})
	if err != nil {
		return err
	}
	summary := response.GetSummary()
	if summary.GetRunning() > 0 {
		a.noticef("Waiting for %s to end.", view.Count(int(summary.GetRunning()), "script"))
		if summary, err = watch(ctx, s, summary, func(*modelv1.Summary, []*modelv1.StepStatus) {}); err != nil {
			return err
		}
	}
	a.document["summary"] = a.exported(summary)
	a.narration().Summary(summary)
	a.advise(a.narration(), summary, nil)
	return nil
}
