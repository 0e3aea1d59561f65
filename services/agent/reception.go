package agent

import (
	"context"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/runner/compute"
)

// receptionPause is the wait before a server that is away is asked again.
const receptionPause = time.Second

// reception enrols the agents that this one installs with its own server.
type reception struct {
	server agentv1.AgentServiceClient
	// servers gives the addresses for a guest to dial.
	servers func() []string
}

func (r reception) Invite(ctx context.Context, guest compute.Guest) (install.Agent, error) {
	response, err := insist(ctx, func() (*agentv1.InviteGuestResponse, error) {
		return r.server.InviteGuest(ctx, &agentv1.InviteGuestRequest{Task: guest.Task})
	})
	return install.Agent{Guest: guest.Host, Owner: guest.Host, Token: response.GetToken(), Servers: r.servers()}, err
}

func (r reception) Connected(ctx context.Context, guest compute.Guest) (bool, error) {
	response, err := insist(ctx, func() (*agentv1.CheckGuestResponse, error) {
		return r.server.CheckGuest(ctx, &agentv1.CheckGuestRequest{Host: guest.Host})
	})
	return response.GetConnected(), err
}

func (r reception) Dismiss(ctx context.Context, guest compute.Guest) error {
	_, err := insist(ctx, func() (*agentv1.DismissGuestResponse, error) {
		return r.server.DismissGuest(ctx, &agentv1.DismissGuestRequest{Task: guest.Task})
	})
	return err
}

// insist repeats a call until a server is there to answer, so that a failover fails no step.
func insist[Response any](ctx context.Context, call func() (Response, error)) (Response, error) {
	for {
		response, err := call()
		if !fault.Passing(err) || !pause.For(ctx, receptionPause) {
			return response, err
		}
	}
}
