package embedded

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/reach"
	"github.com/tutti-tosca/tutti/pkg/runner/compute"
)

// reception lets in the agents of Compute nodes that have an address, each through a tunnel.
type reception struct{ tunnels *reach.Tunnels }

// Notices receives a sentence for each machine that a run waits for, and that cannot be reached.
func (h *Host) Notices() <-chan string { return h.doors.service.Tunnels().Notices() }

func hostOf(guest compute.Guest) address.Agent {
	return address.Agent{Project: guest.Task.GetDeployment().GetProject(), Name: guest.Host}
}

func (r reception) Invite(ctx context.Context, guest compute.Guest) (install.Agent, error) {
	return install.Agent{Guest: guest.Host, Owner: guest.Host}, r.tunnels.Remember(ctx, hostOf(guest), guest.Target)
}

func (r reception) Connected(_ context.Context, guest compute.Guest) (bool, error) {
	return r.tunnels.Connected(hostOf(guest))
}

func (r reception) Dismiss(ctx context.Context, guest compute.Guest) error {
	return r.tunnels.Forget(ctx, hostOf(guest))
}
