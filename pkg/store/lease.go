package store

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

const (
	leasePrefix = "tutti.lease."
	// upkeepSubject has the one lease that keeps backups, restores and collections apart.
	upkeepSubject = "tutti.upkeep"

	// LeaseTime is how long a lease lasts unless it is renewed.
	LeaseTime = 3 * time.Second
	// upkeepTime is that of upkeep's lease. Nobody can take that work over, so the lease
	// outlasts a renewal that is repeated through an election.
	upkeepTime = Patience + 2*requestTimeout
)

var errLeaseLost = fault.Newf(fault.ErrUnavailable, "store: lost touch with NATS for so long that another orchestrator may have taken the work up")

// leaseStream has leases that last for a time. They need not outlive the server,
// as their holders notice when they are gone.
func leaseStream(name, subjects string, term time.Duration) jetstream.StreamConfig {
	return jetstream.StreamConfig{Name: name, Subjects: []string{subjects}, MaxMsgsPerSubject: 1, MaxAge: term, Storage: jetstream.MemoryStorage}
}

func leasesConfig() jetstream.StreamConfig {
	return leaseStream("TUTTI_LEASES", leasePrefix+">", LeaseTime)
}

func upkeepConfig() jetstream.StreamConfig {
	return leaseStream("TUTTI_UPKEEP", upkeepSubject, upkeepTime)
}

// Lease keeps other replicas from a piece of work until it runs out.
type Lease struct {
	store    *Store
	stream   jetstream.Stream
	subject  string
	sequence uint64
}

// Acquire takes a deployment's lease, or fails with ErrConflict if it is held. That
// only spares replicas from colliding: the log's fence keeps them correct.
func (s *Store) Acquire(ctx context.Context, name address.Deployment) (*Lease, error) {
	lease := &Lease{store: s, stream: s.leases, subject: leasePrefix + name.Tokens()}
	return lease, lease.Renew(ctx)
}

// Renew extends the lease, or fails with ErrConflict if it has been lost.
func (l *Lease) Renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, l.stream.CachedInfo().Config.MaxAge)
	defer cancel()
	sequence, err := l.store.publishAfter(ctx, l.subject, l.sequence, nil)
	if err == nil {
		l.sequence = sequence
	}
	return err
}

// Release gives the lease up. It never touches a later holder's. If it fails, the lease runs out instead.
func (l *Lease) Release(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, LeaseTime)
	defer cancel()
	return unavailable("release a lease", erase(ctx, l.stream, l.sequence))
}

// Alone runs work while no other replica backs up, restores or collects, and waits
// for its turn. It cancels the work, and fails, if it cannot keep the others out.
func (s *Store) Alone(ctx context.Context, work func(context.Context) error) error {
	for lease := (&Lease{store: s, stream: s.upkeep, subject: upkeepSubject}); ; {
		switch err := lease.Renew(context.WithoutCancel(ctx)); {
		case err == nil:
			return lease.hold(ctx, work)
		case !errors.Is(err, ErrConflict):
			return err
		}
		if !pause.For(ctx, longestPause) {
			return ctx.Err()
		}
	}
}

// Exclusively runs work unless a replica is running work of that name, which is
// ErrConflict. It cancels the work, and fails, if it cannot keep the others out.
func (s *Store) Exclusively(ctx context.Context, name string, work func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// No project has such a name.
	lease, err := s.Acquire(context.WithoutCancel(ctx), address.Deployment{Project: "\x00", Name: name})
	if err != nil {
		return err
	}
	return lease.hold(ctx, work)
}

// hold renews a lease while work runs, and then releases it.
func (l *Lease) hold(ctx context.Context, work func(context.Context) error) error {
	// Breaking off a renewal would leave a lease that cannot be released.
	lasting := context.WithoutCancel(ctx)
	defer func() { _ = l.Release(lasting) }()
	ctx, cancel := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for ticks := time.Tick(LeaseTime / 6); ctx.Err() == nil; {
			select {
			case <-ticks:
				if l.Renew(lasting) != nil {
					cancel(errLeaseLost)
				}
			case <-ctx.Done():
			}
		}
	})
	err := work(ctx)
	cancel(nil)
	renewing.Wait()
	if errors.Is(context.Cause(ctx), errLeaseLost) || err == nil && l.Renew(lasting) != nil {
		return errLeaseLost
	}
	return err
}
