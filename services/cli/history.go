package cli

import (
	"context"

	"github.com/spf13/cobra"

	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func (a *app) historyCommand() *cobra.Command {
	return a.deploymentCommand(&cobra.Command{
		Use:   "history NAME",
		Short: "List a deployment's revisions",
	}, func(ctx context.Context, s *session, name *modelv1.DeploymentName) error {
		response, err := call(ctx, s, client.History, &changev1.HistoryRequest{Name: name})
		if err == nil {
			showList(a, "revisions", response.GetRevisions(), "There are no revisions.", a.stdout.History)
		}
		return err
	})
}
