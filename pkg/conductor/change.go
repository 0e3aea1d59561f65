package conductor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/tutti-tosca/tutti/pkg/access"
	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/replay"
)

// Change needs no lock to take turns: a Begin names the state that it was planned
// from, so of those who plan at once one begins, and the others wait and plan again.
func (c *Conductor) Change(ctx context.Context, request *changev1.ChangeRequest) (*changev1.ChangeResponse, error) {
	name, err := address.ParseDeployment(request.GetName())
	if err != nil {
		return nil, err
	}
	if request, err = c.withSavedChange(request, name); err != nil {
		return nil, err
	}
	request.Id = cmp.Or(request.GetId(), rand.Text())
	for {
		if response, err := c.tryTurn(ctx, name, request); !errors.Is(err, engine.ErrStale) {
			return response, err
		}
	}
}

// tryTurn returns ErrStale when the request is to be tried afresh.
func (c *Conductor) tryTurn(ctx context.Context, name address.Deployment, request *changev1.ChangeRequest) (*changev1.ChangeResponse, error) {
	d, err := replay.Existing(ctx, c.store, name)
	if err != nil {
		return nil, err
	}
	switch number, err := c.madeBy(ctx, d, request.GetId()); {
	case err != nil:
		return nil, err
	case number != 0:
		// The answer to an earlier try was lost.
		return &changev1.ChangeResponse{Summary: d.Summary(), Revision: number}, nil
	case !d.Busy():
		return c.change(ctx, d, request, access.Caller(ctx).GetName())
	case request.GetNoWait():
		return &changev1.ChangeResponse{Behind: d.Summary()}, nil
	}
	return nil, cmp.Or(c.awaitIdle(ctx, name), engine.ErrStale)
}

// change carries out one request on an idle deployment. It returns ErrStale if that has moved meanwhile.
func (c *Conductor) change(ctx context.Context, d *engine.Deployment, request *changev1.ChangeRequest, author string) (response *changev1.ChangeResponse, err error) {
	ch := &changer{Conductor: c, d: d, request: request, author: author}
	if ch.name, err = address.ParseDeployment(d.Revision().GetName()); err != nil {
		return nil, err
	}
	if err := cmp.Or(c.checkUnmanaged(ctx, d), checkChangeable(d, request)); err != nil {
		return nil, err
	}
	if ch.intent, err = c.intentOf(ctx, d.Revision(), request); err != nil {
		return nil, err
	}
	if ch.stands, err = c.standing(ctx, d); err != nil {
		return nil, err
	}
	err = c.untilReserved(ctx, ch.name.Project, d.Revision().GetUid(), func(snapshot *inventoryv1.Inventory) (err error) {
		response, err = ch.attempt(ctx, snapshot)
		return err
	})
	return response, err
}

// checkChangeable refuses to plan from a record that may not be true.
func checkChangeable(d *engine.Deployment, request *changev1.ChangeRequest) error {
	name := d.Revision().GetName().GetName()
	if undeploying(d) && !request.GetUpdate().GetMend() {
		return fault.Newf(fault.ErrRefused, "%q is being undeployed: resume that, or give it better scripts with `tutti update --mend`", name)
	}
	if request.GetHeal() != nil || d.Summary().GetFailed() == 0 {
		return nil
	}
	for _, step := range d.Status().GetSteps() {
		if step.GetState() == modelv1.StepState_STEP_STATE_UNKNOWN {
			return fault.Newf(fault.ErrRefused,
				"nobody can know how %s ended: first resume %q with --retry to run it again, or with --skip if it did its work", step.GetId(), name)
		}
	}
	return nil
}

func undeploying(d *engine.Deployment) bool {
	return d.Plan().GetWorkflow() == modelv1.Workflow_WORKFLOW_UNDEPLOY
}
