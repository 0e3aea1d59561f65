package owner

import (
	"context"
	"errors"
	"time"

	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/replay"
)

// Binder fulfils requirements during a run.
type Binder interface {
	// Bind completes and plans a revision again, with all that is due fulfilled,
	// and stores the results. It must be safe to repeat. It is tried again if it is
	// unavailable; any other error says why the requirements cannot be fulfilled.
	Bind(context.Context, *enginev1.Revision, *modelv1.Sequel) (*enginev1.Revise, error)
}

// binding is the work on binding steps, which goes on beside the owner's loop.
type binding struct {
	cancel context.CancelFunc
	// The first requirement that it is for.
	first string
	// outcome gives a Revise or a FailBinding, and is closed when the work has ended.
	outcome chan *enginev1.Input
}

// startBinding takes up the binding steps that are ready, unless it is at work
// already. The channel is nil if there is nothing to wait for.
func (o *owner) startBinding(ctx context.Context) <-chan *enginev1.Input {
	if o.binding == nil {
		revision, sequel := o.view.Deployment.Revision(), o.view.Deployment.Sequel()
		if sequel == nil {
			return nil
		}
		ctx, cancel := context.WithCancel(ctx)
		outcome := make(chan *enginev1.Input, 1)
		o.binding = &binding{cancel, sequel.GetDue()[0], outcome}
		go func() {
			defer close(outcome)
			outcome <- o.bind(ctx, revision, sequel)
		}()
	}
	return o.binding.outcome
}

// bind fulfils the requirements together, so that they share capacity well.
// Failing that, it halves them until some succeed or one is to blame, and leaves
// the rest for the next round. It returns nil once ctx has ended.
func (o *owner) bind(ctx context.Context, revision *enginev1.Revision, sequel *modelv1.Sequel) *enginev1.Input {
	for {
		revise, err := o.planner.Bind(ctx, revision, sequel)
		switch due := sequel.GetDue(); {
		case ctx.Err() != nil:
			return nil
		case err == nil:
			return &enginev1.Input{Kind: &enginev1.Input_Revise{Revise: revise}}
		case errors.Is(err, fault.ErrUnavailable):
			o.log.Warn("cannot fulfil requirements yet", "deployment", o.name.String(), "error", err)
			pause.For(ctx, tick)
		case len(due) == 1:
			return failBinding(revision.GetModel(), due[0], err)
		default:
			sequel.Due = due[:len(due)/2]
		}
	}
}

func failBinding(base, requirement string, cause error) *enginev1.Input {
	return &enginev1.Input{Kind: &enginev1.Input_FailBinding{
		FailBinding: &enginev1.FailBinding{Base: base, Requirement: requirement, Cause: cause.Error()},
	}}
}

// finishBinding stores the outcome. If the run was halted meanwhile, its binding
// steps stay ready for when it resumes.
func (o *owner) finishBinding(ctx context.Context, outcome *enginev1.Input) error {
	first := o.binding.first
	o.stopBinding()
	if outcome == nil {
		return ctx.Err()
	}
	if revise := outcome.GetRevise(); revise != nil {
		documents, err := replay.Documents(ctx, o.store, revise.GetModel(), revise)
		if err != nil {
			return err
		}
		before, now := o.view.Deployment, time.Now()
		switch next, err := before.Revise(now, revise, documents); {
		case err == nil:
			return o.replace(ctx, now, next, next.ChangedSince(before))
		case errors.Is(err, engine.ErrStale):
			return nil
		default:
			outcome = failBinding(revise.GetBase(), first, err)
		}
	}
	return o.handle(ctx, []*request{newRequest(outcome)})
}

// stopBinding waits for the work to end, so that it reserves nothing once its run is over.
func (o *owner) stopBinding() {
	if o.binding == nil {
		return
	}
	o.binding.cancel()
	<-o.binding.outcome
	o.binding = nil
}
