package cli

import (
	"context"
	"strconv"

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
		switch {
		case err != nil:
		case a.json:
			a.document["revisions"] = exportedAll(a, response.GetRevisions())
		default:
			a.stdout.History(response.GetRevisions())
		}
		return err
	})
}

func (a *app) rollbackCommand() *cobra.Command {
	var flags changeFlags
	return a.changeCommand(&cobra.Command{
		Use:   "rollback NAME [REVISION]",
		Short: "Go back to the template, inputs and counts of an earlier revision",
		Long: "Go back to the template, inputs and counts of an earlier revision, by an update that makes a new one.\n" +
			"With no REVISION, it is the last one before the current whose run succeeded.",
		RunE: func(command *cobra.Command, args []string) error {
			number, err := strconv.ParseUint(optional(args, 1), 10, 32)
			if len(args) > 1 && (err != nil || number == 0) {
				return usagef("the REVISION must be a number that `tutti history` shows, and not %q", args[1])
			}
			c, err := a.changing(args[0], flags)
			if err != nil {
				return err
			}
			c.request.Kind = &changev1.ChangeRequest_Rollback{Rollback: &changev1.Rollback{Revision: uint32(number)}}
			return c.run(command)
		},
	}, &flags)
}
