package owner

import (
	"context"
	"errors"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

// ErrandRunner begins the runs that are on agendas.
type ErrandRunner interface {
	// RunErrand plans an errand and submits its Begin, or says why none is needed. It
	// is tried again if it is unavailable or stale; any other error refuses the errand.
	RunErrand(context.Context, address.Deployment, *enginev1.Errand) (needless string, err error)
}

// HoldErrands has this replica hold each agenda whose turn comes, until it is first asked for work.
func (r *Replica) HoldErrands() { r.passive.Store(true) }

func asksForWork(input *enginev1.Input) bool {
	return input.GetBegin() != nil || input.GetResume() != nil || input.GetNotify() != nil
}

// errand is the planning of the next errand, which goes on beside the owner's loop.
type errand struct {
	cancel context.CancelFunc
	// outcome is closed when the work has ended. It gives nothing if that is to be tried again.
	outcome chan *enginev1.Dismiss
}

// startErrand takes up the errand whose turn it is, unless it is at work
// already. The channel is nil if there is nothing to wait for.
func (o *owner) startErrand(ctx context.Context) <-chan *enginev1.Dismiss {
	if o.errand == nil {
		next, events := o.view.Deployment.NextErrand(), o.view.Deployment.Events()
		if next == nil {
			return nil
		}
		ctx, cancel := context.WithCancel(ctx)
		outcome := make(chan *enginev1.Dismiss, 1)
		o.errand = &errand{cancel, outcome}
		go func() {
			defer close(outcome)
			if dismiss := o.runErrand(ctx, next); dismiss != nil {
				dismiss.Errand, dismiss.Events = next.GetId(), events
				outcome <- dismiss
			}
		}()
	}
	return o.errand.outcome
}

// runErrand returns what becomes of an errand that is still on the agenda afterwards.
func (o *owner) runErrand(ctx context.Context, next *enginev1.Errand) *enginev1.Dismiss {
	if o.passive.Load() {
		return &enginev1.Dismiss{State: modelv1.ErrandState_ERRAND_STATE_WAITING}
	}
	if dismiss := endlessFollowing(next); dismiss != nil {
		return dismiss
	}
	switch needless, err := o.planner.RunErrand(ctx, o.name, next); {
	case ctx.Err() != nil || errors.Is(err, engine.ErrStale):
	case err == nil:
		return &enginev1.Dismiss{State: modelv1.ErrandState_ERRAND_STATE_NEEDLESS, Cause: needless}
	case errors.Is(err, fault.ErrUnavailable):
		o.log.Warn("cannot begin an errand yet", "deployment", o.name.String(), "error", err)
		pause.For(ctx, tick)
	default:
		return &enginev1.Dismiss{State: modelv1.ErrandState_ERRAND_STATE_REFUSED, Cause: err.Error()}
	}
	return nil
}

func (o *owner) finishErrand(ctx context.Context, dismiss *enginev1.Dismiss) error {
	o.stopErrand()
	if dismiss == nil || dismiss.GetState() == modelv1.ErrandState_ERRAND_STATE_WAITING && !o.passive.Load() {
		return ctx.Err()
	}
	return o.handle(ctx, []*request{newRequest(&enginev1.Input{Kind: &enginev1.Input_Dismiss{Dismiss: dismiss}})})
}

func (o *owner) stopErrand() {
	if o.errand == nil {
		return
	}
	o.errand.cancel()
	<-o.errand.outcome
	o.errand = nil
}
