package owner

import (
	"context"
	"errors"
	"fmt"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

// maxFollowDepth is how many errands in a row may lead to one that follows an
// offer. It ends a cycle of deployments whose values never settle.
const maxFollowDepth = 16

// herald is an owner's duty to pass on the inventory's news. The deployment stays
// in the active set until that is done, so an adopter takes the duty over.
type herald struct {
	// untold is set when there may be news that no round has looked for.
	untold bool
	// telling is nil unless a round is under way. It works beside the owner's
	// loop, as two deployments may be telling each other.
	telling chan error
	// endedRun is the latest run that is known to have ended.
	endedRun uint32
}

func (h *herald) hasNews() bool { return h.untold || h.telling != nil }

// takeOverNews assumes that an earlier owner may have died before it passed news on.
func (o *owner) takeOverNews() {
	d := o.view.Deployment
	if d == nil {
		return
	}
	o.untold = inventory.Offers(d.Model()) || inventory.UsesOffers(d.Model())
	if summary := d.Summary(); summary.GetState() == modelv1.RunState_RUN_STATE_SUCCEEDED {
		o.endedRun = summary.GetRun()
	}
}

// startTelling begins a round if one is due. The channel is nil if there is nothing to wait for.
func (o *owner) startTelling(ctx context.Context) <-chan error {
	if o.untold && o.telling == nil {
		done := make(chan error, 1)
		o.untold, o.telling = false, done
		o.running.Go(func() {
			_, err := o.Tell(ctx, o.name.Project)
			if err != nil && ctx.Err() == nil {
				o.log.Warn("cannot tell other deployments of a change yet", "deployment", o.name.String(), "error", err)
				pause.For(ctx, tick)
			}
			done <- err
		})
	}
	return o.telling
}

func (h *herald) finishTelling(failure error) {
	h.untold, h.telling = h.untold || failure != nil, nil
}

// Tell moves the news in a project's inventory onto the agendas of the deployments
// that it is for, and returns those. Anyone may repeat it at any time.
func (r *Replica) Tell(ctx context.Context, project string) (told []address.Deployment, err error) {
	var holders []*inventoryv1.Holder
	if err := r.ledger.Read(ctx, project, func(s *inventory.State) { holders = s.Untold() }); err != nil {
		return nil, err
	}
	for _, holder := range holders {
		name := address.Deployment{Project: project, Name: holder.GetName()}
		told, err = append(told, name), errors.Join(err, r.tell(ctx, name, holder))
	}
	return told, err
}

func (r *Replica) tell(ctx context.Context, name address.Deployment, holder *inventoryv1.Holder) error {
	var latest uint64
	for _, news := range holder.GetNews() {
		latest = news.GetVersion()
		_, err := r.Submit(ctx, name, &enginev1.Input{Kind: &enginev1.Input_Errand{Errand: &enginev1.Errand{
			Id: inventory.ErrandID(news), Author: "deployment " + news.GetProvider(), Depth: news.GetDepth(),
			Kind: &enginev1.Errand_Refresh{Refresh: &enginev1.Refresh{}},
		}}})
		// One that has not begun yet finds out by itself, when its run has ended.
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
	}
	return r.ledger.Commit(ctx, name.Project, func(s *inventory.State) (*inventoryv1.Change, error) {
		return s.Told(holder.GetUid(), latest), nil
	})
}

// endlessFollowing returns the dismissal of an errand that is too far down a chain of deployments, or nil.
func endlessFollowing(errand *enginev1.Errand) *enginev1.Dismiss {
	if !inventory.Follows(errand.GetId()) || errand.GetDepth() < maxFollowDepth {
		return nil
	}
	return &enginev1.Dismiss{
		State: modelv1.ErrandState_ERRAND_STATE_REFUSED,
		Cause: fmt.Sprintf("%d changes in a row have led to it, so the deployments may be changing each other without end", maxFollowDepth),
	}
}
