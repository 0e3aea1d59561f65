package compute

import (
	"context"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/machine"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

// HostName is the name of the runner that [Host] returns.
const HostName = "compute-host"

// Host returns the runner by which an agent answers for the machine that it is
// on, with those of the machine's addresses that the task asks for.
func Host(key *seal.Key) runner.Runner {
	return repeatable{key: key, do: func(_ context.Context, task *modelv1.Task, result *modelv1.Result) error {
		private, public, err := machine.Addresses()
		addresses := map[string]string{"private_address": private, "public_address": public}
		result.Variables = map[string][]byte{}
		for _, name := range task.GetOutputs() {
			result.Variables[name] = []byte(addresses[name])
		}
		return err
	}}
}
