package conductor

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/replay"
)

// keptRevisions is how many revisions a history has before the current one. As it
// spells out the digests of their packages, requests, models and differences, those are not collected.
const keptRevisions = 100

// History holds nothing sensitive.
func (c *Conductor) History(ctx context.Context, request *changev1.HistoryRequest) (*changev1.HistoryResponse, error) {
	name, err := address.ParseDeployment(request.GetName())
	if err != nil {
		return nil, err
	}
	d, err := replay.Existing(ctx, c.store, name)
	if err != nil {
		return nil, err
	}
	history, err := c.historyThrough(ctx, d)
	if err != nil {
		return nil, err
	}
	response := &changev1.HistoryResponse{}
	for _, past := range history {
		revision := past.GetRevision()
		entry := &changev1.HistoryEntry{
			Revision: revision.GetNumber(), Time: revision.GetTime(), Reason: revision.GetReason(), Author: revision.GetAuthor(), State: past.GetState(),
		}
		if slices.Contains(request.GetDifferencesOf(), revision.GetNumber()) {
			if entry.Difference, err = c.differenceOf(ctx, revision, history, request.GetComparedWith()); err != nil {
				return nil, err
			}
		}
		response.Revisions = append(response.Revisions, entry)
	}
	return response, nil
}

// numberOf counts a revision that was stored without a number as the first.
func numberOf(revision *enginev1.Revision) uint32 { return max(revision.GetNumber(), 1) }

// outcomeOf returns how the run of the current revision ended, or stands. Once a teardown has begun, that is not known.
func outcomeOf(d *engine.Deployment) modelv1.RunState {
	switch summary := d.Summary(); {
	case undeploying(d):
		return modelv1.RunState_RUN_STATE_UNSPECIFIED
	case plan.OnRequest(summary.GetWorkflow()):
		return modelv1.RunState_RUN_STATE_SUCCEEDED // Or nothing could have been run on it.
	default:
		return summary.GetState()
	}
}

func (c *Conductor) historyBefore(ctx context.Context, revision *enginev1.Revision) ([]*enginev1.PastRevision, error) {
	if revision.GetHistory() == "" {
		return nil, nil
	}
	history := &enginev1.History{}
	err := c.store.GetMessage(ctx, revision.GetHistory(), history)
	return history.GetRevisions(), err
}

// historyThrough returns a deployment's revisions, the current one last.
func (c *Conductor) historyThrough(ctx context.Context, d *engine.Deployment) ([]*enginev1.PastRevision, error) {
	current := proto.CloneOf(d.Revision())
	history, err := c.historyBefore(ctx, current)
	current.History = ""
	for _, tenancy := range current.GetOptions().GetTenancies() {
		tenancy.Allocation, tenancy.Reason = nil, nil // They are large, and a comparison needs only the host.
	}
	if current.GetTime() == nil {
		current.Number, current.Time, current.Reason = 1, d.Summary().GetCreated(), "deploy"
	}
	return append(history, &enginev1.PastRevision{Revision: current, State: outcomeOf(d)}), err
}

// trimmed drops the oldest revisions, but never the one that a plain rollback goes to.
func trimmed(history []*enginev1.PastRevision) *enginev1.History {
	for len(history) > keptRevisions {
		oldest := 0
		if lastSucceeded(history) == history[0].GetRevision() {
			oldest = 1
		}
		history = slices.Delete(history, oldest, oldest+1)
	}
	return &enginev1.History{Revisions: history}
}

func lastSucceeded(history []*enginev1.PastRevision) *enginev1.Revision {
	for _, past := range slices.Backward(history) {
		if past.GetState() == modelv1.RunState_RUN_STATE_SUCCEEDED {
			return past.GetRevision()
		}
	}
	return nil
}

// madeBy returns the number of the revision that a request has made, or zero.
func (c *Conductor) madeBy(ctx context.Context, d *engine.Deployment, id string) (uint32, error) {
	history, err := c.historyThrough(ctx, d)
	for _, past := range history {
		if past.GetRevision().GetRequestId() == id {
			return past.GetRevision().GetNumber(), nil
		}
	}
	return 0, err
}

// rollbackTarget finds a revision by its number. Zero means the last earlier one that succeeded.
func (c *Conductor) rollbackTarget(ctx context.Context, current *enginev1.Revision, number uint32) (*enginev1.Revision, error) {
	name := current.GetName().GetName()
	history, err := c.historyBefore(ctx, current)
	at := slices.IndexFunc(history, func(past *enginev1.PastRevision) bool { return past.GetRevision().GetNumber() == number })
	switch {
	case err != nil:
		return nil, err
	case at >= 0:
		return history[at].GetRevision(), nil
	case number == numberOf(current):
		return current, nil
	case number > numberOf(current):
		return nil, fault.Newf(fault.ErrRefused, "%q has no revision %d: its latest is %d", name, number, numberOf(current))
	case number > 0:
		return nil, fault.Newf(fault.ErrRefused, "revision %d of %q is no longer kept: see `tutti history`", number, name)
	case lastSucceeded(history) == nil:
		return nil, fault.Newf(fault.ErrRefused, "%q has no earlier revision that succeeded: see `tutti history`", name)
	}
	return lastSucceeded(history), nil
}
