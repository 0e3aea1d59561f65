package conductor

import (
	"context"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/change"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// differenceOf compares a revision with another of its history. With zero, it returns the
// difference that was recorded when the revision was made, if there is one.
func (c *Conductor) differenceOf(ctx context.Context, revision *enginev1.Revision, history []*enginev1.PastRevision, other uint32,
) (*modelv1.Difference, error) {
	if other == 0 {
		if revision.GetDifference() == "" {
			return nil, nil
		}
		recorded := &modelv1.Difference{}
		return recorded, c.store.GetMessage(ctx, revision.GetDifference(), recorded)
	}
	at := slices.IndexFunc(history, func(past *enginev1.PastRevision) bool { return past.GetRevision().GetNumber() == other })
	if at < 0 {
		return nil, fault.Newf(fault.ErrNotFound, "revision %d is not among those that are kept", other)
	}
	before, beforeEdition, err := c.contentOf(ctx, history[at].GetRevision())
	if err != nil {
		return nil, err
	}
	after, afterEdition, err := c.contentOf(ctx, revision)
	if err != nil {
		return nil, err
	}
	return change.Compare(change.Request{Standing: change.Whole(before, beforeEdition), Model: after, Edition: afterEdition}), nil
}

func (c *Conductor) contentOf(ctx context.Context, revision *enginev1.Revision) (*modelv1.Model, *modelv1.Edition, error) {
	if revision.GetModel() == "" {
		return nil, nil, fault.Newf(fault.ErrNotFound, "the model of revision %d was not kept", revision.GetNumber())
	}
	model, err := c.store.Model(ctx, revision.GetModel())
	if err != nil {
		return nil, nil, err
	}
	accounts, err := c.accounts.Kinds(ctx, revision.GetName().GetProject())
	if err != nil {
		return nil, nil, err
	}
	edition := &modelv1.Edition{Package: &modelv1.Package{}, Options: overridden(&modelv1.PlanOptions{Accounts: accounts}, revision.GetOptions())}
	return model, edition, c.store.GetMessage(ctx, revision.GetPackage(), edition.GetPackage())
}
