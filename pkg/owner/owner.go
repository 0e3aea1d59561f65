package owner

import (
	"context"
	"errors"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	clusterv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/cluster/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	"github.com/tutti-tosca/tutti/pkg/replay"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// maxBatch bounds how many inputs share one append.
const maxBatch = 256

// owner is the goroutine that decides for one deployment.
type owner struct {
	*Replica
	name  address.Deployment
	lease *store.Lease

	// Unbuffered, so that a request is never left with an owner that has gone.
	requests chan *request
	prompted chan struct{}
	gone     chan struct{}

	view       *replay.View
	membership *store.Membership
	// binding is nil unless late requirements are being fulfilled.
	binding *binding
	// errand is nil unless the next errand is being planned.
	errand *errand
	calls  *calls
	herald
	// absent has, for a forced run, since when nobody has listened on an agent's subject.
	absent map[string]time.Time
}

type request struct {
	input    *enginev1.Input
	reply    *clusterv1.Reply
	err      error
	answered chan struct{}
}

func newRequest(input *enginev1.Input) *request {
	return &request{input: input, answered: make(chan struct{})}
}

func newOwner(r *Replica, name address.Deployment, lease *store.Lease) *owner {
	return &owner{
		Replica: r, name: name, lease: lease, calls: newCalls(),
		requests: make(chan *request), prompted: make(chan struct{}, 1), gone: make(chan struct{}),
	}
}

func (o *owner) submit(ctx context.Context, input *enginev1.Input) (*clusterv1.Reply, error) {
	r := newRequest(input)
	select {
	case o.requests <- r:
		return o.await(ctx, r)
	case <-o.gone:
		return nil, errOwnerGone
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (o *owner) await(ctx context.Context, r *request) (*clusterv1.Reply, error) {
	select {
	case <-r.answered:
		return r.reply, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// run owns the deployment until it is idle, the lease is lost, or something
// fails. Its state may then be ahead of the log, so the next owner loads afresh.
func (o *owner) run(first []*request) {
	ctx, stop := context.WithCancel(o.ctx)
	renewing := make(chan struct{})
	go func() {
		defer close(renewing)
		defer stop()
		o.renew(ctx)
	}()
	if err := o.serve(ctx, first); err != nil && ctx.Err() == nil {
		o.log.Warn("gave up a deployment", "deployment", o.name.String(), "error", err)
	}
	stop()
	<-renewing
	_ = o.lease.Release(context.Background())
	o.forget(o)
	close(o.gone)
}

func (o *owner) renew(ctx context.Context) {
	// A cloud knows no fence, so calls end before another replica can begin them again.
	lapse := time.AfterFunc(store.LeaseTime, func() { o.calls.breakOff(errLapsed) })
	defer lapse.Stop()
	for ticks := time.Tick(tick); ; {
		select {
		case <-ticks:
			asked := time.Now()
			// Breaking off a renewal would leave a lease that cannot be released.
			switch err := o.lease.Renew(context.WithoutCancel(ctx)); {
			case err == nil:
				lapse.Reset(store.LeaseTime - time.Since(asked))
			case errors.Is(err, store.ErrConflict):
				o.log.Warn("gave up a deployment", "deployment", o.name.String(), "error", "its lease has run out")
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

func (o *owner) serve(ctx context.Context, first []*request) error {
	unlisten, err := o.listen(ctx)
	if err == nil {
		defer unlisten()
		err = o.load(ctx, len(first) == 0)
	}
	if err == nil {
		err = o.takeOverCalls(ctx)
	}
	if err != nil {
		answer(first, err)
		return err
	}
	if err := o.handle(ctx, first); err != nil {
		return err
	}
	o.announce(ctx, 0)
	if err := o.work(ctx); err != nil || ctx.Err() != nil || o.membership == nil {
		return err
	}
	// Had this owner been paused before it joined, it would hold its successor's place.
	if err := o.view.Log.Verify(ctx); err != nil {
		return err
	}
	return o.membership.Leave(ctx)
}

// work is the owner's loop. It returns once the deployment is idle, or ctx has ended.
func (o *owner) work(ctx context.Context) error {
	defer o.stopBinding()
	defer o.stopErrand()
	defer o.calls.stop()
	for ticks := time.Tick(tick); ; {
		err := o.tendCalls(ctx)
		if err != nil || !o.busy() && o.errand == nil && !o.hasNews() {
			return err
		}
		select {
		case finish := <-o.calls.ended:
			err = o.finishCalls(ctx, finish)
		case input := <-o.startBinding(ctx):
			err = o.finishBinding(ctx, input)
		case dismiss := <-o.startErrand(ctx):
			err = o.finishErrand(ctx, dismiss)
		case failure := <-o.startTelling(ctx):
			o.finishTelling(failure)
		case r := <-o.requests:
			err = o.handle(ctx, o.gather(r))
		case <-ticks:
			o.announce(ctx, tick)
			err = o.abandonAbsent(ctx)
		case <-o.prompted:
			o.announce(ctx, 0)
		case <-ctx.Done():
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// load reads the log. An adopter joins the active set again even if it finds no
// work, because only the latest to join can leave.
func (o *owner) load(ctx context.Context, adopting bool) (err error) {
	if o.view, err = replay.Load(ctx, o.store, o.name); err != nil {
		return err
	}
	o.takeOverNews()
	if adopting || o.busy() {
		return o.join(ctx)
	}
	return nil
}

func (o *owner) join(ctx context.Context) (err error) {
	if o.membership == nil {
		o.membership, err = o.store.Join(ctx, o.name)
	}
	return err
}

func (o *owner) busy() bool {
	d := o.view.Deployment
	return d != nil && (d.Busy() || d.NextErrand() != nil)
}

// gather adds the requests that are already waiting.
func (o *owner) gather(first *request) []*request {
	batch := []*request{first}
	for len(batch) < maxBatch {
		select {
		case r := <-o.requests:
			batch = append(batch, r)
		default:
			return batch
		}
	}
	return batch
}

// answer releases the requests. An error replaces whatever was decided for them.
func answer(batch []*request, err error) {
	if errors.Is(err, context.Canceled) {
		err = errOwnerGone
	}
	for _, r := range batch {
		if err != nil {
			r.reply, r.err = nil, err
		}
		close(r.answered)
	}
}
