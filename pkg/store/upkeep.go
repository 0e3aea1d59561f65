package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
)

var errUpkeepLost = fault.Newf(fault.ErrUnavailable, "store: lost touch with NATS for too long to be sure that nothing was deleted meanwhile")

// Alone runs work while no other replica backs up, restores or collects, and waits
// for its turn. It cancels the work, and fails, if it cannot keep the others out.
func (s *Store) Alone(ctx context.Context, work func(context.Context) error) error {
	// No project has such a name.
	lease, err := s.awaitLease(ctx, address.Deployment{Project: "\x00", Name: "upkeep"})
	if err != nil {
		return err
	}
	return lease.hold(ctx, work)
}

// Exclusively runs work unless a replica is running work of that name, which is
// ErrConflict. It cancels the work, and fails, if it cannot keep the others out.
func (s *Store) Exclusively(ctx context.Context, name string, work func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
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
	defer func() { _ = l.Release(lasting) }() // if this fails, it runs out instead
	ctx, cancel := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for ticks := time.Tick(LeaseTime / 6); ctx.Err() == nil; {
			select {
			case <-ticks:
				if l.Renew(lasting) != nil {
					cancel(errUpkeepLost)
				}
			case <-ctx.Done():
			}
		}
	})
	err := work(ctx)
	cancel(nil)
	renewing.Wait()
	if errors.Is(context.Cause(ctx), errUpkeepLost) || err == nil && l.Renew(lasting) != nil {
		return errUpkeepLost
	}
	return err
}

func (s *Store) awaitLease(ctx context.Context, name address.Deployment) (*Lease, error) {
	for {
		lease, err := s.Acquire(context.WithoutCancel(ctx), name)
		if !errors.Is(err, ErrConflict) {
			return lease, err
		}
		select {
		case <-time.After(LeaseTime / 30):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// durableStreams returns the store's streams that outlive a server, whoever made them.
func (s *Store) durableStreams(ctx context.Context) ([]jetstream.Stream, error) {
	names, err := ask(ctx, func(ctx context.Context) (names []string, err error) {
		list := s.js.StreamNames(ctx)
		for name := range list.Name() {
			if strings.HasPrefix(name, "TUTTI_") && name != nameOf(s.leases) {
				names = append(names, name)
			}
		}
		return names, list.Err()
	})
	if err != nil {
		return nil, unavailable("list", err)
	}
	var streams []jetstream.Stream
	for _, name := range slices.Sorted(slices.Values(names)) {
		stream, err := s.atLeader(ctx, name)
		if err != nil {
			return nil, err
		}
		if stream.CachedInfo().Config.Storage == jetstream.FileStorage {
			streams = append(streams, stream)
		}
	}
	return streams, nil
}

// atLeader returns a handle with the stream's present state, whose reads no lagging copy answers.
func (s *Store) atLeader(ctx context.Context, name string) (jetstream.Stream, error) {
	stream, err := ask(ctx, func(ctx context.Context) (jetstream.Stream, error) {
		stream, err := s.js.Stream(ctx, name)
		if err == nil && replicated(stream) && (stream.CachedInfo().Cluster == nil || stream.CachedInfo().Cluster.Leader == "") {
			return nil, jetstream.ErrNoStreamResponse // A follower has answered, during an election.
		}
		return stream, err
	})
	if err != nil {
		return nil, unavailable("open stream "+name, err)
	}
	stream.CachedInfo().Config.AllowDirect = false
	return stream, nil
}

// walk visits a stream's messages that match a filter, up to a sequence.
func walk(ctx context.Context, stream jetstream.Stream, filter string, until uint64, visit func(*jetstream.RawStreamMsg) error) error {
	for sequence := uint64(0); ; {
		message, err := next(ctx, stream, filter, sequence)
		if message == nil || message.Sequence > until {
			return err
		}
		sequence = message.Sequence
		if strings.HasPrefix(message.Subject, checkPrefix) {
			continue
		}
		if err := visit(message); err != nil {
			return err
		}
	}
}

func purge(ctx context.Context, stream jetstream.Stream, options ...jetstream.StreamPurgeOpt) error {
	_, err := ask(ctx, func(ctx context.Context) (any, error) { return nil, stream.Purge(ctx, options...) })
	return unavailable("delete", err)
}
