package orchestrator

import (
	"context"
	"slices"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/dispatch"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/grant"
)

// RegisterHost adds to a server the agents' API alone, for whoever can reach that
// server to act as one host's agent. It calls connected whenever that agent connects.
func (s *Service) RegisterHost(server *grpc.Server, host string, connected func()) {
	s.registerGuest(server, address.Agent{Project: dispatch.EveryProject, Name: host}, connected)
}

func (s *Service) registerGuest(server *grpc.Server, host address.Agent, connected func()) {
	guest := principal{Agent: host, queues: []address.Queue{{Host: host.Name}}}
	agentv1.RegisterAgentServiceServer(server, &confined{
		service: s, connected: connected,
		identify: func(context.Context) (principal, error) { return guest, nil },
	})
}

// principal is who an agent is known to be, whatever it says.
type principal struct {
	address.Agent
	queues []address.Queue
	// member is nil for an agent that is known by the socket that it dials.
	member *fleetv1.Member
}

func (p principal) checkName(agent *agentv1.Agent) error {
	if agent.GetName() != p.Name {
		return grant.Refuse(p.Agent, "another name")
	}
	return nil
}

func (p principal) checkCredits(credits []*agentv1.Credit) error {
	for _, credit := range credits {
		if queue := address.QueueOf(credit.GetQueue()); !slices.Contains(p.queues, queue) {
			return grant.Refuse(p.Agent, "the "+queue.String())
		}
	}
	return nil
}

// confined keeps each agent to its own queues, tasks and files. It does not embed
// trusted, so a new call is refused until it is guarded.
type confined struct {
	agentv1.UnimplementedAgentServiceServer
	service   *Service
	identify  func(context.Context) (principal, error)
	connected func()
}

func (c *confined) Pull(stream agentv1.AgentService_PullServer) error {
	caller, err := c.identify(stream.Context())
	if err != nil {
		return err
	}
	stream = confinedPull{stream, caller, c.service.grants}
	hello, err := stream.Recv()
	if err == nil {
		err = caller.checkName(hello.GetAgent())
	}
	if err != nil {
		return err
	}
	if caller.member != nil {
		return c.service.receive(stream, hello, caller.member)
	}
	c.connected()
	return c.service.supply(stream.Context(), stream, hello, caller.Project, nil)
}

type confinedPull struct {
	agentv1.AgentService_PullServer
	caller principal
	grants *grant.Grants
}

func (p confinedPull) Recv() (*agentv1.PullRequest, error) {
	request, err := p.AgentService_PullServer.Recv()
	if err != nil {
		return nil, err
	}
	return request, p.caller.checkCredits(request.GetCredits())
}

func (p confinedPull) Send(response *agentv1.PullResponse) error {
	for _, task := range []*modelv1.Task{response.GetTask(), response.GetRepeat()} {
		if task != nil {
			p.grants.Add(p.caller.Agent, task)
		}
	}
	return p.AgentService_PullServer.Send(response)
}

// Heartbeat answers only for the caller's project. A guest has none: what it holds goes with its host.
func (c *confined) Heartbeat(ctx context.Context, request *agentv1.HeartbeatRequest) (*agentv1.HeartbeatResponse, error) {
	caller, err := c.identify(ctx)
	if err != nil {
		return nil, err
	}
	return c.service.removedAmong(ctx, slices.DeleteFunc(request.GetDirectories(), func(directory *agentv1.WorkingDirectory) bool {
		project, err := address.ParseProject(directory.GetDeployment().GetProject())
		return err != nil || project != caller.Project
	}))
}

func (c *confined) Report(ctx context.Context, request *agentv1.ReportRequest) (*agentv1.ReportResponse, error) {
	caller, err := c.identify(ctx)
	if err == nil {
		err = caller.checkName(request.GetAgent())
	}
	if err != nil {
		return nil, err
	}
	held, err := c.service.grants.Find(ctx, caller.Agent, request.GetTask())
	if err != nil {
		return nil, err
	}
	if held == nil {
		request.Output = nil // The task is not running, so the engine will ignore its result too.
	}
	for _, piece := range request.GetOutput() {
		piece.StepId = held.Step
	}
	response, err := c.service.report(ctx, request)
	if next := response.GetNext(); next != nil {
		c.service.grants.Add(caller.Agent, next)
	}
	if err == nil && request.GetResult() != nil {
		c.service.grants.Remove(caller.Agent, request.GetTask())
	}
	return response, err
}

func (c *confined) Fetch(request *agentv1.FetchRequest, stream agentv1.AgentService_FetchServer) error {
	ctx := stream.Context()
	caller, err := c.identify(ctx)
	if err != nil {
		return err
	}
	if program := caller.member.GetUpgrade().GetProgram(); program == "" || program != request.GetDigest() {
		if err := c.service.grants.CheckFile(ctx, caller.Agent, request.GetTask(), request.GetDigest()); err != nil {
			return err
		}
	}
	return c.service.store.CopyBlobFrom(ctx, request.GetDigest(), request.GetOffset(), download(func(data []byte) error {
		// So that a revocation ends a long download.
		if _, err := c.identify(ctx); err != nil {
			return err
		}
		return stream.Send(&agentv1.FetchResponse{Data: data})
	}))
}
