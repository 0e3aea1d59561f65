package conductor

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/engine"
	reasons "github.com/tutti-tosca/tutti/pkg/explain"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// Reasons explains a node of a deployment, or each instance of a node template, whatever the latest run was.
func (c *Conductor) Reasons(ctx context.Context, d *engine.Deployment, node string) ([]*modelv1.Explanation, error) {
	var stands reasons.Planned
	// A first deploy's own plan has every node's operations.
	if d.Plan().GetWorkflow() != modelv1.Workflow_WORKFLOW_DEPLOY {
		standing, err := c.standing(ctx, d)
		if err != nil {
			return nil, err
		}
		stands.Model = standing.GetModel()
		if stands.Plan, err = planOrExplain(plan.AsItStands(standing)); err != nil {
			return nil, err
		}
	}
	return reasons.Deployed(reasons.Planned{Model: d.Model(), Plan: d.Plan()}, stands, node), nil
}
