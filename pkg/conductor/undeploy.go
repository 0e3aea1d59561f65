package conductor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/replay"
)

// Undeploy plans from what the deployment has reached, and plans again if that
// has moved by the time the plan is ready.
func (c *Conductor) Undeploy(ctx context.Context, request *orchestratorv1.UndeployRequest) (*orchestratorv1.UndeployResponse, error) {
	name, err := address.ParseDeployment(request.GetName())
	if err != nil {
		return nil, err
	}
	for id := cmp.Or(request.GetId(), rand.Text()); ; {
		if summary, err := c.undeploy(ctx, name, id, request.GetForce()); !errors.Is(err, engine.ErrStale) {
			return &orchestratorv1.UndeployResponse{Summary: summary}, err
		}
	}
}

func (c *Conductor) undeploy(ctx context.Context, name address.Deployment, id string, force bool) (*modelv1.Summary, error) {
	view, err := replay.Load(ctx, c.store, name)
	if err != nil {
		return nil, err
	}
	d := view.Deployment
	switch {
	case d != nil && d.Answered(id):
		return d.Summary(), nil // The answer to an earlier try was lost.
	case d == nil || engine.Removed(d.Summary()):
		return nil, engine.NotFound(name)
	case !force:
		if err := c.checkUnmanaged(ctx, d); err != nil {
			return nil, err
		}
	}
	switch {
	case force && d.Busy():
		return c.endByForce(ctx, name, d.Revision().GetUid())
	case d.Summary().GetWorkflow() == modelv1.Workflow_WORKFLOW_UNDEPLOY:
		return c.submit(ctx, name.Proto(), resume(&enginev1.Resume{Id: id, Failed: enginev1.Remedy_REMEDY_RETRY, Forced: force}))
	case d.Busy() && d.Halt() != enginev1.Halt_HALT_UNSPECIFIED:
		// The user has stopped this run, and now wants all of it gone.
		if err := c.endScripts(ctx, name, d.Summary()); err != nil {
			return nil, err
		}
		return nil, engine.ErrStale
	case d.Busy():
		return nil, engine.StillRunning(name.Proto())
	}
	standing, err := c.standing(ctx, d)
	if err != nil {
		return nil, err
	}
	teardown, diagnostics := plan.Undeploy(standing)
	if teardown == nil {
		return nil, fmt.Errorf("cannot plan the teardown: %w", explain(diagnostics))
	}
	teardown.Request = id
	if err := c.checkUnmanaged(ctx, d); errors.Is(err, fault.ErrRefused) {
		teardown.Earlier = runsOf(d)
		plan.Wake(teardown, standing)
	} else if err != nil {
		return nil, err
	}
	begin := &enginev1.Begin{Revision: d.Revision(), Events: d.Events(), Forced: force}
	if begin.Plan, err = c.putPlan(ctx, teardown); err != nil {
		return nil, err
	}
	return c.beginFrom(ctx, name, standing, nil, d.Documents().Model, begin)
}

// endScripts cancels a run and waits until its scripts have ended.
func (c *Conductor) endScripts(ctx context.Context, name address.Deployment, run *modelv1.Summary) error {
	// A refusal means that they have ended by themselves.
	if _, err := c.replica.Submit(ctx, name, halt(enginev1.Halt_HALT_CANCEL)); err != nil && !errors.Is(err, fault.ErrRefused) {
		return err
	}
	_, err := c.awaitEnd(ctx, name, run.GetUid(), run.GetRun())
	return err
}

// endByForce cancels a run, and waits until its scripts have ended or their agents
// are gone. It returns ErrStale, to plan afresh, unless a teardown got to its end.
func (c *Conductor) endByForce(ctx context.Context, name address.Deployment, uid string) (*modelv1.Summary, error) {
	reply, err := c.replica.Submit(ctx, name, &enginev1.Input{Kind: &enginev1.Input_Force{Force: &enginev1.Force{}}})
	if err != nil {
		return nil, err
	}
	summary, err := c.awaitEnd(ctx, name, uid, reply.GetSummary().GetRun())
	if err == nil && !engine.Removed(summary) {
		return nil, engine.ErrStale
	}
	return summary, err
}

// awaitEnd waits for one run. Once another deployment has the name, this one is not found.
func (c *Conductor) awaitEnd(ctx context.Context, name address.Deployment, uid string, run uint32) (*modelv1.Summary, error) {
	summary, err := c.store.AwaitSummary(ctx, name, func(now *modelv1.Summary) bool {
		return idle(now) || now.GetUid() != uid || now.GetRun() != run
	})
	if err == nil && summary.GetUid() != uid {
		return nil, engine.NotFound(name)
	}
	return summary, err
}
