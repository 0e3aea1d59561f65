package compute

import (
	"context"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	facts "github.com/tutti-tosca/tutti/pkg/machine"
	"github.com/tutti-tosca/tutti/pkg/runner"
)

// HostName is the name of the runner that [Host] returns.
const HostName = "compute-host"

// Host returns the runner by which an agent answers for the machine that it is
// on, with the machine's addresses.
func Host() runner.Runner {
	return repeatable{do: func(_ context.Context, task *modelv1.Task, result *modelv1.Result) error {
		private, public, err := facts.Addresses()
		giveAddresses(task, result, private, public)
		return err
	}}
}
