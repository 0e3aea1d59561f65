package vnfm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// driver acts on one dossier. It keeps nothing that is not stored, and each of its
// steps can be repeated, so another replica can take over at any moment.
type driver struct {
	*Manager
	at      place
	written <-chan struct{}
}

// drive takes steps until none is left.
func (r driver) drive(ctx context.Context) error {
	for {
		d, err := r.dossiers.get(ctx, r.at)
		switch {
		case err != nil || !busy(d):
			return err
		case len(d.GetOutbox()) > 0:
			err = r.publish(ctx, d.GetOutbox())
		case d.GetDeleted():
			err = r.discard(ctx, d)
		case d.GetOccurrence().GetState() == nfvv1.State_STATE_STARTING:
			err = r.watch(ctx, d, r.start)
		default:
			err = r.watch(ctx, d, r.run)
		}
		if err != nil {
			return err
		}
	}
}

func (r driver) publish(ctx context.Context, events []*nfvv1.Event) error {
	for _, event := range events {
		if err := r.notifier.Publish(ctx, event); err != nil {
			return err
		}
		// One at a time, so that only the latest event is ever repeated.
		err := r.dossiers.change(ctx, r.at, func(d *nfvv1.Dossier) (*nfvv1.Dossier, error) {
			if len(d.GetOutbox()) == 0 || d.GetOutbox()[0].GetId() != event.GetId() {
				return nil, errUnchanged
			}
			d.Outbox = d.GetOutbox()[1:]
			return d, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// discard removes what is left of a deleted instance.
func (r driver) discard(ctx context.Context, d *nfvv1.Dossier) error {
	if instance := d.GetInstance(); d.GetAbandoned() {
		work := Work{Instance: instance, ID: instance.GetId(), Operation: nfvv1.Operation_OPERATION_TERMINATE, Undo: true, Forceful: true}
		cause, err := r.engine.Do(ctx, work, false)
		if passing(ctx, err) {
			return err
		}
		if cause != "" || err != nil {
			r.log.Warn("the deployment of a deleted VNF instance remains", "instance", instance.GetId(), "cause", cause, "error", err)
		}
	}
	return r.dossiers.remove(ctx, r.at)
}

// watch takes a long step. Meanwhile it passes a cancellation on, and ends the step if the state has moved.
func (r driver) watch(ctx context.Context, d *nfvv1.Dossier, step func(context.Context, *nfvv1.Dossier) error) error {
	stepCtx, abort := context.WithCancel(ctx)
	defer abort()
	done := make(chan error, 1)
	go func() { done <- step(stepCtx, d) }()
	for {
		select {
		case err := <-done:
			return err
		case <-r.written:
		case <-time.After(pause):
		}
		now, err := r.dossiers.get(ctx, r.at)
		if err != nil {
			continue
		}
		if now.GetTransitions() != d.GetTransitions() {
			abort()
			<-done //nolint:errcheck // It has been overtaken, however it ends.
			return nil
		}
		// It is repeated, as the run may not have begun yet.
		if mode := now.GetOccurrence().GetCancelMode(); mode != "" {
			if err := r.engine.Cancel(ctx, now.GetInstance(), mode == forceful); err != nil {
				r.log.Debug("cannot cancel a VNF's run yet", "instance", now.GetInstance().GetId(), "error", err)
			}
		}
	}
}

// advance makes a transition, unless another has been made since the dossier was read.
func (r driver) advance(ctx context.Context, from *nfvv1.Dossier, transition func(*nfvv1.Dossier)) error {
	return r.dossiers.change(ctx, r.at, func(d *nfvv1.Dossier) (*nfvv1.Dossier, error) {
		if d.GetTransitions() != from.GetTransitions() {
			return nil, errUnchanged
		}
		transition(d)
		return d, nil
	})
}

// run leads from PROCESSING or ROLLING_BACK to the state that its result calls for.
func (r driver) run(ctx context.Context, d *nfvv1.Dossier) error {
	work := workOf(d)
	cause, err := r.engine.Do(ctx, work, d.GetUndertaking().GetRetry() && d.GetOccurrence().GetCancelMode() == "")
	if passing(ctx, err) {
		return err
	} else if err != nil {
		cause = err.Error()
	}
	var resources []*nfvv1.Resource
	if cause != "" || work.Shape != nil {
		resources, err = r.engine.Resources(ctx, work.Instance)
		if passing(ctx, err) {
			return err
		} else if err != nil {
			cause, resources = cmp.Or(cause, "cannot list the resources: "+err.Error()), d.GetInstance().GetResources()
		}
	}
	return r.advance(ctx, d, func(d *nfvv1.Dossier) { conclude(d, cause, resources) })
}

func workOf(d *nfvv1.Dossier) Work {
	o, u := d.GetOccurrence(), d.GetUndertaking()
	work := Work{
		Instance: u.GetBefore(), ID: fmt.Sprintf("%s-%d", o.GetId(), u.GetTurns()),
		Operation: o.GetOperation(), Request: o.GetRequest(), Undo: undoing(u),
		Account: cmp.Or(u.GetBefore().GetAccount(), u.GetAfter().GetAccount()),
		Shape:   u.GetBefore().GetShape(), Stopped: u.GetBefore().GetStopped(),
		Reconfigures: o.GetOperation() == nfvv1.Operation_OPERATION_MODIFY_INFO && !proto.Equal(u.GetBefore().GetShape(), u.GetAfter().GetShape()),
	}
	if !work.Undo {
		work.Shape, work.Stopped = u.GetAfter().GetShape(), u.GetAfter().GetStopped()
		work.Heal, work.Forceful, work.Grace = u.GetHeal(), u.GetForceful(), u.GetGrace()
	}
	return work
}

// passing tells an error of this replica or this moment from one of the operation.
func passing(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, fault.ErrUnavailable) || errors.Is(err, context.Canceled))
}
