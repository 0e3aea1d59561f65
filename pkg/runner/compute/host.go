package compute

import (
	"cmp"
	"context"
	"net"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/runner"
)

// HostName is the name of the runner that [Host] returns.
const HostName = "compute-host"

// Host returns the runner by which an agent answers for the machine that it is
// on, with the machine's addresses.
func Host() runner.Runner {
	return repeatable{do: func(_ context.Context, task *modelv1.Task, result *modelv1.Result) error {
		all, err := net.InterfaceAddrs()
		private, public := chooseAddresses(all)
		giveAddresses(task, result, private, public)
		return err
	}}
}

// chooseAddresses takes the first IPv4 address of each kind. Where there is only one
// kind it serves as both, and loopback does where there is neither.
func chooseAddresses(all []net.Addr) (private, public string) {
	for _, address := range all {
		switch network, ok := address.(*net.IPNet); {
		case !ok || network.IP.To4() == nil || !network.IP.IsGlobalUnicast():
		case network.IP.IsPrivate():
			private = cmp.Or(private, network.IP.String())
		default:
			public = cmp.Or(public, network.IP.String())
		}
	}
	private = cmp.Or(private, public, "127.0.0.1")
	return private, cmp.Or(public, private)
}
