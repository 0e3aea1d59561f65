package fleet

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
)

// maxPartSize bounds a binding and a profile, which every replica keeps for every agent.
const maxPartSize = 16 << 10

// Binding is what an agent serves.
type Binding = fleetv1.Binding

// Queues returns the queues of a binding.
func Queues(binding *Binding) []address.Queue {
	var queues []address.Queue
	if host := binding.GetHost(); host != "" {
		queues = append(queues, address.Queue{Host: host})
	}
	if runtime := binding.GetRuntime(); runtime != "" {
		queues = append(queues, address.Queue{Runtime: runtime})
	}
	for _, pool := range binding.GetPools() {
		queues = append(queues, address.Queue{Pool: pool})
	}
	return queues
}

func checkBinding(binding *Binding) error {
	queues := Queues(binding)
	_, unnamedLabel := binding.GetLabels()[""]
	switch {
	case len(queues) == 0:
		return fault.Newf(fault.ErrInvalid, "a join token needs a host, a pool or a runtime")
	case len(binding.GetLabels()) > 0 && binding.GetHost() == "":
		return fault.Newf(fault.ErrInvalid, "only a host has labels")
	case unnamedLabel:
		return fault.Newf(fault.ErrInvalid, "a label needs a name")
	case proto.Size(binding) > maxPartSize:
		return fault.Newf(fault.ErrInvalid, "a join token's names and labels take at most %d KiB", maxPartSize>>10)
	}
	for _, queue := range queues {
		if err := cmp.Or(address.CheckQueueName(cmp.Or(queue.Host, queue.Runtime, queue.Pool)), address.CheckServable(queue)); err != nil {
			return err
		}
	}
	return nil
}

func checkProfile(profile *fleetv1.Profile) error {
	if proto.Size(profile) > maxPartSize {
		return fault.Newf(fault.ErrInvalid, "an agent describes itself in at most %d KiB", maxPartSize>>10)
	}
	return nil
}
