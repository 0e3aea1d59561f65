package cli

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/spf13/cobra"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

func (a *app) resumeCommand() *cobra.Command {
	var retry, skip, detach bool
	command := &cobra.Command{
		Use:   "resume NAME",
		Short: "Go on with a failed, cancelled or interrupted run",
		Long:  "Go on with a failed, cancelled or interrupted run. Operations that failed run again; none that succeeded does.",
		PreRunE: func(*cobra.Command, []string) error {
			if retry && skip {
				return usagef("--retry and --skip exclude each other")
			}
			return a.checkDetach(detach)
		},
	}
	command.Flags().BoolVar(&retry, "retry", false, "also run again the operations whose outcome is unknown")
	command.Flags().BoolVar(&skip, "skip", false, "count failed, cancelled and unknown operations as done")
	registerDetach(command, &detach)
	return a.deploymentCommand(command, func(ctx context.Context, s *session, name *modelv1.DeploymentName) error {
		request := &orchestratorv1.ResumeRequest{Name: name, Id: rand.Text()}
		if retry {
			request.Mode = orchestratorv1.ResumeMode_RESUME_MODE_RETRY
		} else if skip {
			request.Mode = orchestratorv1.ResumeMode_RESUME_MODE_SKIP
		}
		asked := time.Now()
		response, err := start(ctx, s, client.Resume, request)
		if err != nil {
			return err
		}
		return a.follow(ctx, s, response.GetSummary(), following{detach: detach, since: asked})
	})
}
