package owner

import (
	"context"
	"errors"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	clusterv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/cluster/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
	"github.com/tutti-tosca/tutti/pkg/replay"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// minSnapshotGap is the fewest records between two snapshots of a busy run.
const minSnapshotGap = 64

// handle decides on a batch of inputs, stores the events and answers. A Begin
// has a record to itself, so that the run before it ends in a record of its own.
func (o *owner) handle(ctx context.Context, batch []*request) error {
	for len(batch) > 0 {
		n, commit := 1, o.begin
		if batch[0].input.GetBegin() == nil {
			for commit = o.decide; n < len(batch) && batch[n].input.GetBegin() == nil; {
				n++
			}
		}
		if err := commit(ctx, batch[:n]); err != nil {
			answer(batch, err)
			return err
		}
		answer(batch[:n], nil)
		batch = batch[n:]
	}
	return nil
}

func (o *owner) begin(ctx context.Context, batch []*request) error {
	r, now := batch[0], time.Now()
	begin := r.input.GetBegin()
	documents, err := replay.Documents(ctx, o.store, begin.GetRevision().GetModel(), begin)
	if err != nil {
		return err
	}
	next, err := engine.Begin(o.view.Deployment, now, begin, documents)
	if err == nil && next != o.view.Deployment {
		if err = o.admit(ctx, next); err != nil && !errors.Is(err, fault.ErrRefused) {
			return err
		}
	}
	if r.err = err; err == nil {
		r.reply = &clusterv1.Reply{Summary: next.Summary()}
	}
	if err != nil || next == o.view.Deployment {
		return o.view.Log.Verify(ctx)
	}
	o.stopBinding()
	return o.replace(ctx, now, next, nil)
}

// replace goes on with another model or plan, and so starts from a snapshot.
func (o *owner) replace(ctx context.Context, now time.Time, next *engine.Deployment, changed []uint32) error {
	o.view.Deployment = next
	if err := o.append(ctx, now, &storev1.Body{Snapshot: next.Snapshot()}, changed); err != nil {
		return err
	}
	o.observeStop()
	o.offer(next.Offers())
	return nil
}

func (o *owner) decide(ctx context.Context, batch []*request) error {
	d, now := o.view.Deployment, time.Now()
	body := &storev1.Body{}
	haltBefore, progressBefore := enginev1.Halt_HALT_UNSPECIFIED, uint64(0)
	if d != nil {
		haltBefore, progressBefore = d.Halt(), d.Events()
	}
	for _, r := range batch {
		if d == nil || engine.Removed(d.Summary()) {
			r.err = engine.NotFound(o.name)
			continue
		}
		var decision engine.Decision
		if decision, r.err = d.Decide(now, r.input); r.err == nil {
			body.Events = append(body.Events, decision.Events...)
			more := d.HasWork(address.QueueOf(r.input.GetClaim().GetQueue()))
			r.reply = &clusterv1.Reply{Summary: d.Summary(), Tasks: decision.Tasks, More: more, Reaction: decision.Reaction}
		}
	}
	if len(body.GetEvents()) == 0 {
		// Even an answer that changes nothing must not come from a former owner.
		return o.view.Log.Verify(ctx)
	}
	// A snapshot costs as much as the run is long, so long runs take them as
	// much less often. One that has ended loads from a single record.
	if !d.Busy() && d.Events() != progressBefore || o.view.SinceSnapshot >= max(minSnapshotGap, int(d.Summary().GetTotal())/4) {
		body.Snapshot = d.Snapshot()
	}
	if err := o.append(ctx, now, body, d.Changed()); err != nil {
		return err
	}
	// A notification, or an errand that needs no run, stops none.
	if d.Events() != progressBefore {
		o.observeStop()
	}
	if d.Halt() != haltBefore {
		o.announce(ctx, 0)
	}
	return nil
}

func (o *owner) append(ctx context.Context, now time.Time, body *storev1.Body, changed []uint32) error {
	first := o.membership == nil
	if err := o.join(ctx); err != nil {
		return err
	}
	d := o.view.Deployment
	summary := d.Summary()
	if err := o.conclude(ctx, d, summary); err != nil {
		return err
	}
	began := time.Now()
	if err := o.view.Log.Append(ctx, store.Entry{Time: now, Body: body}, summary); err != nil {
		return err
	}
	o.observe(body.GetEvents(), summary, time.Since(began))
	if first && o.busy() {
		// Had this owner been paused since it joined, an adopter would have found
		// no work, and taken the deployment out of the set.
		o.membership = nil
		if err := o.join(ctx); err != nil {
			return err
		}
	}
	if o.view.SinceSnapshot++; body.GetSnapshot() != nil {
		o.view.SinceSnapshot = 0
	}
	o.offer(d.OffersAmong(changed))
	o.publishChange(summary, changed)
	return nil
}
