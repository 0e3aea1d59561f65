package cli

import (
	"context"
	"crypto/rand"

	"github.com/spf13/cobra"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

func (a *app) runCommand() *cobra.Command {
	var inputs inputFlags
	var detach bool
	request := &orchestratorv1.RunRequest{}
	command := &cobra.Command{
		Use:   "run NAME WORKFLOW",
		Short: "Run a workflow or a single operation of a deployment",
		Long: "Run one of the template's workflows. In place of WORKFLOW, TARGET:Interface.operation runs that operation " +
			"on each instance of a node template or a group, or on one node or relationship by its id.",
		Example: "  tutti run shop backup -i label=nightly\n  tutti run shop web:Standard.configure",
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			request.Workflow, request.Id = args[1], rand.Text()
			if request.Inputs, err = a.readInputs(inputs); err != nil {
				return err
			}
			return a.checkDetach(detach)
		},
	}
	inputs.register(command)
	registerDetach(command, &detach)
	return a.deploymentCommand(command, func(ctx context.Context, s *session, name *modelv1.DeploymentName) error {
		request.Name = name
		response, err := start(ctx, s, client.Run, request)
		if err != nil {
			return err
		}
		if response.GetSummary() == nil {
			a.findings.Add(response.GetDiagnostics()...)
			return a.settle()
		}
		return a.follow(ctx, s, response.GetSummary(), following{detach: detach})
	})
}
