package cli

import (
	"context"

	"github.com/spf13/cobra"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

func (a *app) statusCommand() *cobra.Command {
	return a.deploymentCommand(&cobra.Command{
		Use:   "status NAME",
		Short: "Show a deployment's nodes and operations, and what each waits for",
	}, a.status)
}

func (a *app) status(ctx context.Context, s *session, name *modelv1.DeploymentName) error {
	response, err := call(ctx, s, client.Status, &orchestratorv1.StatusRequest{Name: name})
	if err != nil {
		return err
	}
	status := response.GetStatus()
	a.setOrigin(s.origin(status.GetSummary().GetUid()))
	if a.json {
		a.document["summary"] = a.exported(status.GetSummary())
		a.document["nodes"] = exportedAll(a, status.GetNodes())
		a.document["steps"] = exportedAll(a, status.GetSteps())
		a.document["errands"] = exportedAll(a, status.GetErrands())
		return nil
	}
	a.stdout.Status(status)
	a.advise(a.stdout, status.GetSummary(), status.GetSteps())
	return nil
}
