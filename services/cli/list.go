package cli

import (
	"context"

	"github.com/spf13/cobra"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

func (a *app) listCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "list",
		Short: "List the deployments",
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
	showList(a, "deployments", deployments, "There are no deployments.", a.stdout.List)
	return nil
}
