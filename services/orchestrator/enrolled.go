package orchestrator

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/dispatch"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/fleet"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// enrolled is the agents' API for callers that have a certificate, or come for one.
type enrolled struct{ *confined }

func newEnrolled(s *Service) enrolled {
	return enrolled{&confined{service: s, identify: s.identifyAgent}}
}

// identifyAgent relies on the server's TLS settings to have verified the certificate.
func (s *Service) identifyAgent(ctx context.Context) (principal, error) {
	if caller, ok := peer.FromContext(ctx); ok {
		if info, ok := caller.AuthInfo.(credentials.TLSInfo); ok && len(info.State.PeerCertificates) > 0 {
			member, err := s.fleet.Authenticate(ctx, info.State.PeerCertificates[0])
			return principal{fleet.AgentOf(member), fleet.Queues(member.GetBinding()), member}, err
		}
	}
	return principal{}, fault.Newf(fault.ErrForbidden, "an agent must show its certificate")
}

func (e enrolled) Enrol(ctx context.Context, request *agentv1.EnrolRequest) (*agentv1.EnrolResponse, error) {
	response, err := e.service.fleet.Enrol(ctx, request)
	if err != nil {
		return nil, err
	}
	agent := address.Agent{Project: response.GetProject(), Name: response.GetName()}
	return response, e.service.listHost(ctx, agent, response.GetBinding(), request.GetProfile().GetMachine())
}

func (e enrolled) Renew(ctx context.Context, request *agentv1.RenewRequest) (*agentv1.RenewResponse, error) {
	return e.service.fleet.Renew(ctx, request)
}

// listHost has an agent's host, if it has one, in the inventory.
func (s *Service) listHost(ctx context.Context, agent address.Agent, binding *fleet.Binding, facts *modelv1.Machine) error {
	if binding.GetHost() == "" || binding.GetGuest() {
		return nil
	}
	if err := s.putHost(ctx, agent.Project, agent.Name, facts, binding.GetLabels()); err != nil {
		return err
	}
	// A revocation meanwhile may have removed the host just before that.
	revoked, err := s.fleet.IsRevoked(ctx, agent)
	if revoked {
		return s.removeHost(ctx, agent.Project, agent.Name)
	}
	return err
}

// receive serves an enrolled agent's Pull.
func (s *Service) receive(stream agentv1.AgentService_PullServer, hello *agentv1.PullRequest, member *fleetv1.Member) error {
	ctx := stream.Context()
	if hello.GetProfile() == nil {
		hello.Profile = member.GetProfile()
	}
	visit, err := s.fleet.Arrive(ctx, member, hello.GetProfile())
	if err != nil {
		return err
	}
	defer visit.Leave()
	if err := s.listHost(ctx, fleet.AgentOf(member), member.GetBinding(), hello.GetProfile().GetMachine()); err != nil {
		return err
	}
	// The session ends with the visit, even while the stream is stuck on an agent that does not read.
	err = s.supply(visit.Context(), stream, hello, member.GetProject(), &escort{Visit: visit})
	return cmp.Or(context.Cause(visit.Context()), err)
}

// claimCheck is how often a drain looks whether the last claims have been decided.
const claimCheck = 50 * time.Millisecond

// escort carries out what the registry says of a connected agent.
type escort struct {
	*fleet.Visit
	sent *fleetv1.Orders
}

func (e *escort) instruct(stream agentv1.AgentService_PullServer, session *dispatch.Session) error {
	orders, drained := e.Instructions()
	session.SetPaused(drained)
	if drained && session.Claiming() {
		time.AfterFunc(claimCheck, e.Remind)
	} else {
		e.SetPaused(drained)
	}
	if proto.Equal(orders, e.sent) {
		return nil
	}
	e.sent = orders
	return stream.Send(&agentv1.PullResponse{Kind: &agentv1.PullResponse_Orders{Orders: orders}})
}
