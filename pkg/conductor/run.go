package conductor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/engine"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/replay"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Run starts a workflow or an operation, and plans again if the deployment has moved meanwhile.
func (c *Conductor) Run(ctx context.Context, request *orchestratorv1.RunRequest) (*orchestratorv1.RunResponse, error) {
	name, err := address.ParseDeployment(request.GetName())
	if err != nil {
		return nil, err
	}
	// The owner may have begun the run although its answer was lost.
	request.Id = cmp.Or(request.GetId(), rand.Text())
	for {
		if response, err := c.runOnRequest(ctx, name, request); !errors.Is(err, engine.ErrStale) {
			return response, err
		}
	}
}

func (c *Conductor) runOnRequest(ctx context.Context, name address.Deployment, request *orchestratorv1.RunRequest) (*orchestratorv1.RunResponse, error) {
	d, err := replay.Existing(ctx, c.store, name)
	if err != nil {
		return nil, err
	}
	if request.GetId() == d.Plan().GetRequest() {
		return &orchestratorv1.RunResponse{Summary: d.Summary()}, nil
	}
	if err := cmp.Or(c.checkUnmanaged(ctx, d), d.Runnable()); err != nil {
		return nil, err
	}
	standing, err := c.standing(ctx, d)
	if err != nil {
		return nil, err
	}
	current := standing.GetEditions()[standing.GetRevision()]
	if current.Options, err = c.withPools(ctx, name.Project, current.GetOptions()); err != nil {
		return nil, err
	}
	planned, inputs, diagnostics := plan.Run(standing, request.GetWorkflow(), request.GetInputs())
	if planned == nil {
		diag.Withhold(diagnostics, d.Model().GetSecrets())
		if len(standing.GetRevisions()) == 0 { // Or a range might be in another revision's file.
			diag.AddSourceLines(diagnostics, source.FS(current.GetPackage()))
		}
		return &orchestratorv1.RunResponse{Diagnostics: diagnostics}, nil
	}
	planned.Request = request.GetId()
	begin := &enginev1.Begin{Revision: d.Revision(), Events: d.Events(), Inputs: inputs}
	if begin.Plan, err = c.putPlan(ctx, planned); err != nil {
		return nil, err
	}
	summary, err := c.beginFrom(ctx, name, standing, nil, d.Documents().Model, begin)
	return &orchestratorv1.RunResponse{Summary: summary}, err
}
