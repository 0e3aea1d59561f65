package cli

import (
	"context"

	"github.com/spf13/cobra"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/logline"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

func (a *app) logsCommand() *cobra.Command {
	request := &orchestratorv1.LogsRequest{}
	command := &cobra.Command{Use: "logs NAME", Short: "Show what a deployment's scripts printed"}
	command.Flags().BoolVarP(&request.Follow, "follow", "f", false, "go on until the run ends")
	command.Flags().StringVar(&request.Step, "step", "", "show only what the step with this `ID` printed, such as web_0:Standard.create")
	return a.deploymentCommand(command, func(ctx context.Context, s *session, name *modelv1.DeploymentName) error {
		request.Name = name
		return a.logs(ctx, s, request)
	})
}

func (a *app) logs(ctx context.Context, s *session, request *orchestratorv1.LogsRequest) error {
	kept := []logline.Line{}
	lines := logline.NewJoiner(func(line logline.Line) {
		if a.json {
			kept = append(kept, line)
		} else {
			a.stdout.LogLine(line)
		}
	})
	err := s.do(ctx, func(ctx context.Context, c client) error {
		if s.lostHost && request.GetFollow() {
			if err := awaitContinuation(ctx, c, request.GetName()); err != nil {
				return err
			}
		}
		stream, err := c.Logs(ctx, request)
		if err != nil {
			return err
		}
		return receive(s, stream, func(response *orchestratorv1.LogsResponse) error {
			lines.Add(response.GetOutput())
			return a.stdout.Err()
		})
	})
	lines.Flush()
	a.document["lines"] = kept
	return err
}

// awaitContinuation gives the command that drives a run a moment to lift the
// interruption that a change of host has caused. It may have died with the host.
func awaitContinuation(ctx context.Context, c client, name *modelv1.DeploymentName) error {
	for range 2 * quietWait / retryInterval {
		response, err := c.Status(ctx, &orchestratorv1.StatusRequest{Name: name})
		if err != nil || response.GetStatus().GetSummary().GetState() != modelv1.RunState_RUN_STATE_INTERRUPTED {
			return err
		}
		if !pause.For(ctx, retryInterval) {
			return ctx.Err()
		}
	}
	return nil
}
