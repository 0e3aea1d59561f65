package owner

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/engine"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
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
	case summary.GetRun() == 1:
		return o.ledger.ReserveModel(ctx, o.name, summary.GetUid(), d.Model(), d.Revision().GetOptions())
	}
	return nil
}

// conclude tells the inventory of a run that has succeeded. It comes before the
// record that says so, and so holds by the time that anybody learns of the end. If
// that record is lost, the next owner comes to the same end and repeats it.
func (o *owner) conclude(ctx context.Context, d *engine.Deployment, summary *modelv1.Summary) error {
	switch {
	case engine.Removed(summary):
		return o.ledger.Release(ctx, o.name.Project, summary.GetUid())
	case plan.OnRequest(summary.GetWorkflow()):
	case summary.GetState() == modelv1.RunState_RUN_STATE_SUCCEEDED && inventory.Offers(d.Model()):
		source := inventory.Source{Model: d.Model(), Read: d.Reader(), Host: plan.Hosts(d.Model(), d.Revision().GetOptions())}
		return o.ledger.Commit(ctx, o.name.Project, func(s *inventory.State) (*inventoryv1.Change, error) {
			return s.Offer(summary.GetUid(), source, 0)
		})
	}
	return nil
}
