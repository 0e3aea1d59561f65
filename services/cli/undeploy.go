package cli

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/spf13/cobra"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

func (a *app) undeployCommand() *cobra.Command {
	var yes, detach, force bool
	command := &cobra.Command{
		Use:   "undeploy NAME",
		Short: "Stop and delete what a deployment built, and forget it",
		PreRunE: func(*cobra.Command, []string) error {
			if force && detach {
				return usagef("--force cannot go with --detach: only this command can say what is left behind")
			}
			return a.checkDetach(detach)
		},
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask for confirmation")
	command.Flags().BoolVar(&force, "force", false, "end a running run, go on past failures and agents that are gone, and list what may be left behind")
	registerDetach(command, &detach)
	return a.deploymentCommand(command, func(ctx context.Context, s *session, name *modelv1.DeploymentName) error {
		if !yes && interactive() {
			if err := a.confirmUndeploy(ctx, s, name); err != nil {
				return err
			}
		}
		response, err := start(ctx, s, client.Undeploy, &orchestratorv1.UndeployRequest{Name: name, Id: rand.Text(), Force: force})
		if err != nil {
			return err
		}
		return a.follow(ctx, s, response.GetSummary(), following{detach: detach})
	})
}

func (a *app) confirmUndeploy(ctx context.Context, s *session, name *modelv1.DeploymentName) error {
	response, err := call(ctx, s, client.Status, &orchestratorv1.StatusRequest{Name: name})
	if err != nil {
		return err
	}
	s.stepAside()
	return a.confirm(ctx, fmt.Sprintf("Undeploy %q, and delete its %s?", name.GetName(), view.Count(len(response.GetStatus().GetNodes()), "node")))
}
