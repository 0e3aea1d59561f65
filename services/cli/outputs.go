package cli

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func (a *app) outputsCommand() *cobra.Command {
	var showSensitive bool
	command := &cobra.Command{Use: "outputs NAME", Short: "Show a deployment's outputs"}
	command.Flags().BoolVar(&showSensitive, "show-sensitive", false, "show sensitive values too")
	return a.deploymentCommand(command, func(ctx context.Context, s *session, name *modelv1.DeploymentName) error {
		response, err := call(ctx, s, client.Outputs, &orchestratorv1.OutputsRequest{Name: name, ShowSensitive: showSensitive})
		if err != nil {
			return err
		}
		if !a.json {
			a.stdout.Outputs(response.GetOutputs(), "")
		} else if err := a.printJSON(plainOutputs(response.GetOutputs())); err != nil {
			return err
		}
		a.findings.Add(response.GetDiagnostics()...)
		return a.settle()
	})
}

// showResults ends a run that has succeeded.
func (a *app) showResults(ctx context.Context, s *session, name *modelv1.DeploymentName) error {
	response, err := call(ctx, s, client.Outputs, &orchestratorv1.OutputsRequest{Name: name, OfRun: true})
	if err != nil {
		return err
	}
	a.document["outputs"] = plainOutputs(response.GetOutputs())
	if !a.json && len(response.GetOutputs()) > 0 {
		a.stdout.Sayf("\nOutputs:")
		a.stdout.Outputs(response.GetOutputs(), "  ")
	}
	a.stderr.Diagnostics(response.GetDiagnostics())
	if diag.HasErrors(response.GetDiagnostics()) {
		return errors.New("every operation succeeded, but not every output could be evaluated")
	}
	return nil
}

func plainOutputs(outputs map[string]*modelv1.Value) map[string]json.RawMessage {
	plain := make(map[string]json.RawMessage, len(outputs))
	for name, output := range outputs {
		plain[name] = value.AppendJSON(nil, output)
	}
	return plain
}
