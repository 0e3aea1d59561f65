// Package owner is the thin shell around the engine. While a deployment has
// work, one replica owns it: it takes the inputs, stores the engine's events,
// and only then acts. Any replica takes any input and forwards it.
package owner

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	clusterv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/cluster/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	"github.com/tutti-tosca/tutti/pkg/ledger"
	"github.com/tutti-tosca/tutti/pkg/store"
)

const (
	// tick is how often leases are renewed, orphans sought and offers repeated.
	tick = time.Second
	// patience is how long an input is tried for. It outlasts a dead owner's lease, and an election.
	patience = store.Patience
)

var errOwnerGone = fault.Newf(fault.ErrUnavailable, "the deployment's owner has stopped")

// Planner does the slow work of owners, beside their loops.
type Planner interface {
	Binder
	ErrandRunner
	Caller
}

// Replica is one orchestrator's share of the work.
type Replica struct {
	store   *store.Store
	ledger  *ledger.Ledger
	conn    *nats.Conn
	planner Planner
	log     *slog.Logger
	// observer may be nil.
	observer Observer
	// want may be nil.
	want func(address.Agent)
	// passive is set by HoldErrands.
	passive atomic.Bool

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu     sync.Mutex
	owners map[address.Deployment]*owner
}

// NewReplica returns a replica that owns nothing yet.
func NewReplica(s *store.Store, conn *nats.Conn, planner Planner, log *slog.Logger) *Replica {
	ctx, cancel := context.WithCancel(context.Background())
	return &Replica{store: s, ledger: ledger.New(s), conn: conn, planner: planner, log: log, ctx: ctx, cancel: cancel, owners: map[address.Deployment]*owner{}}
}

// Ledger returns this replica's view of the inventories.
func (r *Replica) Ledger() *ledger.Ledger { return r.ledger }

// Deployments returns those that this replica has now.
func (r *Replica) Deployments() []address.Deployment {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.owners))
}

// Close gives up every deployment, so that others can adopt them at once.
func (r *Replica) Close() {
	r.mu.Lock()
	r.cancel()
	r.mu.Unlock()
	r.running.Wait()
}

// Submit hands an input to the deployment's owner, and returns once the decision
// is in the log. It tries again while owners change, as inputs are safe to repeat.
func (r *Replica) Submit(ctx context.Context, name address.Deployment, input *enginev1.Input) (*clusterv1.Reply, error) {
	if asksForWork(input) {
		r.passive.Store(false)
	}
	began := time.Now()
	for pause := time.Millisecond; ; pause = min(2*pause, tick/4) {
		// Later tries allow for an owner that is merely slow.
		reply, err := r.route(ctx, name, input, max(forwardTimeout, time.Since(began)/2))
		if !errors.Is(err, fault.ErrUnavailable) || r.ctx.Err() != nil || time.Since(began) > patience {
			return reply, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (r *Replica) route(ctx context.Context, name address.Deployment, input *enginev1.Input, timeout time.Duration) (*clusterv1.Reply, error) {
	r.mu.Lock()
	o := r.owners[name]
	r.mu.Unlock()
	if o != nil {
		return o.submit(ctx, input)
	}
	reply, err := r.forward(ctx, name, input, timeout)
	if !errors.Is(err, fault.ErrUnavailable) {
		return reply, err
	}
	first := newRequest(input)
	if o, err = r.own(ctx, name, first); err != nil {
		return nil, err
	}
	return o.await(ctx, first)
}

// own takes a deployment's lease and starts its owner.
func (r *Replica) own(ctx context.Context, name address.Deployment, first ...*request) (*owner, error) {
	// A lease that was taken must be given to an owner, which will release it.
	lease, err := r.store.Acquire(context.WithoutCancel(ctx), name)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	if r.ctx.Err() != nil {
		r.mu.Unlock()
		_ = lease.Release(context.WithoutCancel(ctx))
		return nil, errOwnerGone
	}
	defer r.mu.Unlock()
	o := newOwner(r, name, lease)
	r.owners[name] = o
	r.running.Go(func() { o.run(first) })
	return o, nil
}

func (r *Replica) forget(o *owner) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.owners[o.name] == o {
		delete(r.owners, o.name)
	}
}

// Prompt has every owner here repeat its offers and reminders now, for the sake
// of an agent that has just connected.
func (r *Replica) Prompt() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, o := range r.owners {
		select {
		case o.prompted <- struct{}{}:
		default:
		}
	}
}

// AdoptOrphans takes over, from now on, deployments whose owners have died.
func (r *Replica) AdoptOrphans() {
	r.running.Go(func() {
		for ticks := time.Tick(tick); ; {
			if err := r.adopt(); err != nil && r.ctx.Err() == nil {
				r.log.Warn("cannot adopt deployments", "error", err)
			}
			select {
			case <-ticks:
			case <-r.ctx.Done():
				return
			}
		}
	})
}

func (r *Replica) adopt() error {
	orphans, err := r.store.Orphans(r.ctx)
	for _, name := range orphans {
		if _, err := r.own(r.ctx, name); err != nil && !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
	return err
}
