package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

func (a *app) listCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "list",
		Short: "List the deployments",
		Args:  operands,
		RunE:  func(command *cobra.Command, _ []string) error { return a.withSession(command, a.list) },
	}
	a.registerServer(command)
	return command
}

func (a *app) list(ctx context.Context, s *session) error {
	var deployments []*modelv1.Summary
	if !s.empty() {
		response, err := call(ctx, s, client.List, &orchestratorv1.ListRequest{Project: a.project})
		if err != nil {
			return err
		}
		deployments = response.GetDeployments()
	}
	switch {
	case a.json:
		a.document["deployments"] = exportedAll(a, deployments)
	case len(deployments) == 0:
		a.stderr.Sayf("There are no deployments.")
	default:
		a.stdout.List(deployments, time.Now())
	}
	return nil
}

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
	a.stdout.Status(status, time.Now())
	a.advise(a.stdout, status.GetSummary(), status.GetSteps())
	return nil
}
