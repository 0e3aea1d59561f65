package orchestrator

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/replay"
)

// revoke shuts an agent out, and takes its host out of the inventory.
func (s *Service) revoke(ctx context.Context, agent address.Agent) error {
	if err := s.fleet.Revoke(ctx, agent); err != nil {
		return err
	}
	return s.removeHost(ctx, agent.Project, agent.Name)
}

// fleetService is the public API for managing agents.
type fleetService struct {
	fleetv1.UnimplementedFleetServiceServer
	service *Service
}

func (f *fleetService) InviteAgent(ctx context.Context, request *fleetv1.InviteAgentRequest) (*fleetv1.InviteAgentResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	ttl := request.GetTtl().AsDuration()
	expires := timestamppb.New(time.Now().Add(ttl))
	token, err := f.service.fleet.Invite(ctx, project, request.GetBinding(), ttl, max(1, request.GetAdmits()))
	if err != nil {
		return nil, err
	}
	return &fleetv1.InviteAgentResponse{Token: token.Reveal(), Expires: expires}, nil
}

func (f *fleetService) ListAgents(ctx context.Context, request *fleetv1.ListAgentsRequest) (*fleetv1.ListAgentsResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	agents, err := f.service.fleet.List(ctx, project, request.GetAgents())
	if err != nil {
		return nil, err
	}
	return &fleetv1.ListAgentsResponse{Agents: agents}, f.countTasks(ctx, project, agents)
}

// countTasks keeps an agent draining while the logs show a task of its own.
func (f *fleetService) countTasks(ctx context.Context, project string, agents []*fleetv1.AgentStatus) error {
	drained := map[string]*fleetv1.AgentStatus{}
	for _, agent := range agents {
		if agent.GetState() == fleetv1.AgentState_AGENT_STATE_DRAINED {
			drained[agent.GetName()] = agent
		}
	}
	if len(drained) == 0 {
		return nil
	}
	active, err := f.service.store.ActiveIn(ctx, project)
	if err != nil {
		return err
	}
	for _, name := range active {
		d, err := replay.Existing(ctx, f.service.store, name)
		if fault.IgnoreNotFound(err) != nil {
			return err
		}
		if d == nil {
			continue
		}
		for _, claim := range d.Claims() {
			if agent := drained[claim.Agent.GetName()]; agent != nil {
				agent.State = fleetv1.AgentState_AGENT_STATE_DRAINING
				agent.Running++
			}
		}
	}
	return nil
}

// agentRequest is a request about one agent.
type agentRequest interface {
	GetProject() string
	GetAgent() string
}

func agentIn(request agentRequest) (address.Agent, error) {
	project, err := address.ParseProject(request.GetProject())
	return address.Agent{Project: project, Name: request.GetAgent()}, err
}

func (f *fleetService) setDrained(ctx context.Context, request agentRequest, drained bool) error {
	agent, err := agentIn(request)
	if err == nil {
		err = f.service.fleet.SetDrained(ctx, agent, drained)
	}
	if err != nil {
		return err
	}
	return f.service.drainHost(ctx, agent.Project, agent.Name, drained)
}

func (f *fleetService) DrainAgent(ctx context.Context, request *fleetv1.DrainAgentRequest) (*fleetv1.DrainAgentResponse, error) {
	return &fleetv1.DrainAgentResponse{}, f.setDrained(ctx, request, true)
}

func (f *fleetService) UndrainAgent(ctx context.Context, request *fleetv1.UndrainAgentRequest) (*fleetv1.UndrainAgentResponse, error) {
	return &fleetv1.UndrainAgentResponse{}, f.setDrained(ctx, request, false)
}

func (f *fleetService) RevokeAgent(ctx context.Context, request *fleetv1.RevokeAgentRequest) (*fleetv1.RevokeAgentResponse, error) {
	agent, err := agentIn(request)
	if err != nil {
		return nil, err
	}
	return &fleetv1.RevokeAgentResponse{}, f.service.revoke(ctx, agent)
}

func (f *fleetService) UpgradeAgents(ctx context.Context, request *fleetv1.UpgradeAgentsRequest) (*fleetv1.UpgradeAgentsResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	response := &fleetv1.UpgradeAgentsResponse{}
	for _, program := range request.GetPrograms() {
		stored, err := f.service.store.Uploaded(ctx, project, program)
		if err != nil {
			return nil, err
		}
		if !stored {
			response.Missing = append(response.Missing, program)
		}
	}
	if len(response.GetMissing()) > 0 {
		return response, nil
	}
	return response, f.service.fleet.Upgrade(ctx, project, request.GetAgents(), request.GetPrograms())
}
