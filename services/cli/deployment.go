package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// deploymentCommand completes a command whose argument names a deployment.
func (a *app) deploymentCommand(command *cobra.Command, run func(context.Context, *session, *modelv1.DeploymentName) error) *cobra.Command {
	command.RunE = func(command *cobra.Command, args []string) error {
		name, err := a.deploymentName(args[0])
		if err != nil {
			return err
		}
		return a.withSession(command, func(ctx context.Context, s *session) error {
			if s.empty() {
				return engine.NotFound(address.Deployment{Project: a.project, Name: args[0]})
			}
			return run(ctx, s, name)
		})
	}
	a.registerServer(command)
	return command
}

func (a *app) deploymentName(text string) (*modelv1.DeploymentName, error) {
	name := &modelv1.DeploymentName{Project: a.project, Name: text}
	if _, err := address.ParseDeployment(name); err != nil {
		return nil, usageError{err}
	}
	return name, nil
}

// exists reports whether a deployment has the name.
func (a *app) exists(command *cobra.Command, name string) (found bool, err error) {
	request := &changev1.HistoryRequest{}
	if request.Name, err = a.deploymentName(name); err != nil {
		return false, err
	}
	err = a.withSession(command, func(ctx context.Context, s *session) error {
		if s.empty() {
			return nil
		}
		_, err := call(ctx, s, client.History, request)
		if found = err == nil; errors.Is(err, fault.ErrNotFound) {
			return nil
		}
		return err
	})
	return found, err
}
