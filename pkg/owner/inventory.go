package owner

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/engine"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/ledger"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// admit has the inventory agree to a run that is about to begin. A teardown first
// withdraws its offers. A first run repeats its reservation, which does nothing
// unless the request has been held up for so long that it might be reclaimed.
func (o *owner) admit(ctx context.Context, d *engine.Deployment) error {
	summary := d.Summary()
	switch {
	case summary.GetWorkflow() == modelv1.Workflow_WORKFLOW_UNDEPLOY:
		return o.ledger.Commit(ctx, o.name.Project, func(s *inventory.State) (*inventoryv1.Change, error) {
			return s.Withdraw(summary.GetUid())
		})
	case summary.GetWorkflow() == modelv1.Workflow_WORKFLOW_CHANGE:
		return o.admitChange(ctx, d)
	case summary.GetRun() == 1:
		return o.ledger.ReserveModel(ctx, o.name, summary.GetUid(), d.Model(), d.Revision().GetOptions())
	}
	return nil
}

func (o *owner) admitChange(ctx context.Context, d *engine.Deployment) error {
	transition := inventory.Transition{
		UID: d.Revision().GetUid(), Name: o.name.Name, Source: inventory.Source{Model: d.Model(), Read: d.Reader()},
		Taken: takenBy(d), Standing: d.FormerModel(),
	}
	return o.commitAsOwner(ctx, func(s *inventory.State) (*inventoryv1.Change, error) { return s.Transit(transition) })
}

func takenBy(d *engine.Deployment) []*inventoryv1.Holding {
	return inventory.Taken(d.Model(), d.Revision().GetOptions().GetTenancies())
}

// conclude tells the inventory of a run that has ended, or of values that have changed
// since. It comes before the record that says so, and so holds by the time that anybody
// learns of it. If that record is lost, the next owner comes to the same end and repeats it.
func (o *owner) conclude(ctx context.Context, d *engine.Deployment, summary *modelv1.Summary) error {
	succeeded := summary.GetState() == modelv1.RunState_RUN_STATE_SUCCEEDED
	switch {
	case engine.Removed(summary):
		return o.ledger.Release(ctx, o.name.Project, summary.GetUid())
	case !succeeded && (d.Busy() || !plan.OnRequest(summary.GetWorkflow())):
		return nil
	}
	// What changes after a run has ended is no consequence of that run's errand.
	var depth uint32
	if succeeded && summary.GetRun() != o.endedRun {
		depth, o.endedRun = d.ErrandDepth(), summary.GetRun()
		if err := o.arrive(ctx, d, summary.GetWorkflow(), depth); err != nil {
			return err
		}
	}
	if !inventory.Offers(d.Model()) {
		return nil
	}
	o.untold = true
	source := inventory.Source{Model: d.Model(), Read: d.Reader(), Host: plan.Hosts(d.Model(), d.Revision().GetOptions()), Life: d.Life}
	return o.commitAsOwner(ctx, func(s *inventory.State) (*inventoryv1.Change, error) { return s.Offer(summary.GetUid(), source, depth) })
}

// arrive frees what only an earlier revision held, and has the deployment follow
// any offer that has changed since its model was completed.
func (o *owner) arrive(ctx context.Context, d *engine.Deployment, workflow modelv1.Workflow, depth uint32) error {
	uid := d.Revision().GetUid()
	if workflow == modelv1.Workflow_WORKFLOW_CHANGE {
		taken := takenBy(d)
		if err := o.commitAsOwner(ctx, func(s *inventory.State) (*inventoryv1.Change, error) { return s.Arrive(uid, taken), nil }); err != nil {
			return err
		}
	}
	if plan.OnRequest(workflow) || !inventory.UsesOffers(d.Model()) {
		return nil
	}
	o.untold = true
	return o.commitAsOwner(ctx, func(s *inventory.State) (*inventoryv1.Change, error) { return s.Outdated(uid, d.Model(), depth), nil })
}

// commitAsOwner keeps a former owner from bringing back what its successor has changed:
// the log is verified after the inventory is read, and the write is fenced by that read.
func (o *owner) commitAsOwner(ctx context.Context, rule ledger.Rule) error {
	return o.ledger.Commit(ctx, o.name.Project, func(s *inventory.State) (*inventoryv1.Change, error) {
		change, err := rule(s)
		if change == nil {
			return nil, err
		}
		if err := o.view.Log.Verify(ctx); err != nil {
			return nil, err
		}
		return change, nil
	})
}
