package conductor

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// standing returns the record of what exists of a deployment.
func (c *Conductor) standing(ctx context.Context, d *engine.Deployment) (*modelv1.Standing, error) {
	editions, err := c.editions(ctx, d)
	if err != nil {
		return nil, err
	}
	return d.Standing(editions), nil
}

// editions reads the packages of the revisions that a deployment may stand on.
func (c *Conductor) editions(ctx context.Context, d *engine.Deployment) (map[uint32]*modelv1.Edition, error) {
	accounts, err := c.accounts.Kinds(ctx, d.Revision().GetName().GetProject())
	if err != nil {
		return nil, err
	}
	editions := map[uint32]*modelv1.Edition{}
	for _, revision := range d.Revisions() {
		pkg, err := c.store.Package(ctx, revision.GetPackage())
		if err != nil {
			return nil, err
		}
		options := overridden(&modelv1.PlanOptions{Accounts: accounts}, revision.GetOptions())
		editions[revision.GetNumber()] = &modelv1.Edition{Package: pkg, Options: options}
	}
	return editions, nil
}

// beginFrom starts a run that was planned from a standing. Its plan is stored, and so
// is its revision, which has the given model. difference is nil unless the run is a change.
func (c *Conductor) beginFrom(ctx context.Context, name address.Deployment, standing *modelv1.Standing, difference *modelv1.Difference,
	model *modelv1.Model, begin *enginev1.Begin,
) (_ *modelv1.Summary, err error) {
	switch {
	case difference == nil && standing.GetRevision() != begin.GetRevision().GetNumber():
		// Nothing says how the model differs from what stands.
		whole := &modelv1.Standing{Model: standing.GetModel(), Revision: standing.GetRevision(), Revisions: standing.GetRevisions()}
		begin.Standing, err = c.store.PutMessage(ctx, whole)
	case difference != nil || standing.GetModel() != model || len(standing.GetRevisions()) > 0:
		begin.Standing, begin.Difference, err = c.putStanding(ctx, standing, difference, model)
	}
	if err != nil {
		return nil, err
	}
	return c.begin(ctx, name, begin)
}

// putStanding stores what a run needs beside its model and plan, and returns the digests.
func (c *Conductor) putStanding(ctx context.Context, standing *modelv1.Standing, difference *modelv1.Difference, model *modelv1.Model,
) (ofStanding, ofDifference string, err error) {
	if difference != nil {
		if ofDifference, err = c.store.PutMessage(ctx, difference); err != nil {
			return "", "", err
		}
	}
	ofStanding, err = c.store.PutMessage(ctx, engine.Condense(standing, difference, model))
	return ofStanding, ofDifference, err
}
