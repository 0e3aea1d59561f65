package orchestrator

import (
	"context"
	"slices"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/fleet"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/grant"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// guestTokenLife leaves time to upload the agent's program over a slow link.
const guestTokenLife = 30 * time.Minute

// guestOf returns the agent that a task installs or removes. The caller must be running
// that task, and the plan, never the caller, names the agent.
func (c *confined) guestOf(ctx context.Context, task *modelv1.TaskId, operation string) (address.Agent, error) {
	caller, err := c.identify(ctx)
	if err != nil {
		return address.Agent{}, err
	}
	refusal := grant.Refuse(caller.Agent, "this guest: it is not running the step "+operation)
	if project, err := address.ParseProject(task.GetDeployment().GetProject()); err != nil || project != caller.Project {
		return address.Agent{}, refusal
	}
	d, err := c.service.deployment(ctx, task.GetDeployment())
	if err != nil {
		return address.Agent{}, err
	}
	for _, claim := range d.Claims() {
		if step := claim.Step; address.TaskOf(claim.Task) == address.TaskOf(task) && claim.Agent.GetName() == caller.Name &&
			step.GetBacking() != nil && step.GetOperation() == operation {
			return address.Agent{Project: caller.Project, Name: step.GetBacking().GetHost()}, nil
		}
	}
	return address.Agent{}, refusal
}

func (c *confined) InviteGuest(ctx context.Context, request *agentv1.InviteGuestRequest) (*agentv1.InviteGuestResponse, error) {
	guest, err := c.guestOf(ctx, request.GetTask(), plan.InstallAgent)
	if err != nil {
		return nil, err
	}
	// An earlier attempt may have enrolled a machine that has been rebuilt since.
	if err := fault.IgnoreNotFound(c.service.revoke(ctx, guest)); err != nil {
		return nil, err
	}
	token, err := c.service.fleet.Invite(ctx, guest.Project, &fleet.Binding{Host: guest.Name, Guest: true}, guestTokenLife, 1)
	if err != nil {
		return nil, err
	}
	return &agentv1.InviteGuestResponse{Token: token.Reveal()}, nil
}

// CheckGuest is polled, so it reads no deployment's log.
func (c *confined) CheckGuest(ctx context.Context, request *agentv1.CheckGuestRequest) (*agentv1.CheckGuestResponse, error) {
	caller, err := c.identify(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(caller.queues, address.OrchestratorPool) {
		return nil, grant.Refuse(caller.Agent, "news of guests")
	}
	agents, err := c.service.fleet.List(ctx, caller.Project, []string{request.GetHost()})
	connected := err == nil && agents[0].GetBinding().GetGuest() && agents[0].GetConnected()
	return &agentv1.CheckGuestResponse{Connected: connected}, fault.IgnoreNotFound(err)
}

func (c *confined) DismissGuest(ctx context.Context, request *agentv1.DismissGuestRequest) (*agentv1.DismissGuestResponse, error) {
	guest, err := c.guestOf(ctx, request.GetTask(), plan.RemoveAgent)
	if err != nil {
		return nil, err
	}
	return &agentv1.DismissGuestResponse{}, fault.IgnoreNotFound(c.service.revoke(ctx, guest))
}
