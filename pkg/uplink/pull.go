package uplink

import (
	"context"
	"slices"
	"sync"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/address"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/machine"
	"github.com/tutti-tosca/tutti/pkg/version"
)

type client struct {
	agentv1.AgentServiceClient
	uplink *Uplink
}

// Pull dials anew: the replica that ended the last stream may still answer, and be of no use.
func (c client) Pull(ctx context.Context, options ...grpc.CallOption) (agentv1.AgentService_PullClient, error) {
	u := c.uplink
	conn, err := u.dial(u.certificate)
	if err != nil {
		return nil, err
	}
	u.mu.Lock()
	u.conn, conn = conn, u.conn
	u.mu.Unlock()
	conn.Close() // the calls that this breaks off are repeated
	stream, err := c.AgentServiceClient.Pull(ctx, options...)
	if err != nil {
		return nil, err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.stream = &pullStream{AgentService_PullClient: stream, uplink: u}
	return u.stream, nil
}

// Report drops what is left of an enrolment in another project. It would be refused, and hold its slot, for ever.
func (c client) Report(ctx context.Context, request *agentv1.ReportRequest, options ...grpc.CallOption) (*agentv1.ReportResponse, error) {
	if project, _ := address.ParseProject(request.GetTask().GetDeployment().GetProject()); project != c.uplink.current().GetProject() {
		return &agentv1.ReportResponse{}, nil
	}
	return c.AgentServiceClient.Report(ctx, request, options...)
}

// pullStream adds the agent's profile to a stream, and takes its orders off it.
type pullStream struct {
	agentv1.AgentService_PullClient
	uplink *Uplink
	// welcomed belongs to the receiver.
	welcomed bool

	sending sync.Mutex
	greeted bool
}

func (p *pullStream) Send(request *agentv1.PullRequest) error {
	p.sending.Lock()
	defer p.sending.Unlock()
	if !p.greeted {
		p.greeted, request.Profile = true, p.uplink.profile()
	}
	return p.AgentService_PullClient.Send(request)
}

// resendProfile need not succeed, as the next stream starts with the profile.
func (p *pullStream) resendProfile() {
	p.sending.Lock()
	defer p.sending.Unlock()
	if p.greeted {
		_ = p.AgentService_PullClient.Send(&agentv1.PullRequest{Profile: p.uplink.profile()})
	}
}

func (p *pullStream) Recv() (*agentv1.PullResponse, error) {
	for {
		response, err := p.AgentService_PullClient.Recv()
		if response.GetOrders() == nil {
			p.uplink.heed(err)
			return response, err
		}
		p.uplink.obey(response.GetOrders())
		if !p.welcomed {
			p.welcomed = true
			p.uplink.config.Log.Info("connected", "agent", p.uplink.Name())
		}
	}
}

func (u *Uplink) profile() *fleetv1.Profile {
	profile := &fleetv1.Profile{Machine: machine.Facts(), Version: version.String(), Program: u.program}
	u.mu.Lock()
	defer u.mu.Unlock()
	profile.FailedUpgrade, profile.Failure = u.failedUpgrade, u.failure
	return profile
}

func (u *Uplink) obey(orders *fleetv1.Orders) {
	if servers := orders.GetServers(); len(servers) > 0 && !slices.Equal(servers, u.current().GetAdvertised()) {
		if err := u.amend(func(saved *fleetv1.Credentials) { saved.Advertised = servers }); err != nil {
			u.config.Log.Warn("cannot save the servers' addresses", "error", err)
		}
	}
	select {
	case <-u.ordered: // superseded
	default:
	}
	if upgrade := orders.GetUpgrade(); upgrade != nil {
		u.order(upgrade)
	}
}
