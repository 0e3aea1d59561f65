package store

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/address"
)

// durableStreams returns the store's streams, whoever made them, but for those of leases.
func (s *Store) durableStreams(ctx context.Context) ([]jetstream.Stream, error) {
	names, err := ask(ctx, func(ctx context.Context) (names []string, err error) {
		list := s.js.StreamNames(ctx)
		for name := range list.Name() {
			if strings.HasPrefix(name, "TUTTI_") && name != nameOf(s.leases) && name != nameOf(s.upkeep) {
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
		streams = append(streams, stream)
	}
	return streams, nil
}

// atLeader returns a handle with the stream's present state, whose reads no lagging copy answers.
func (s *Store) atLeader(ctx context.Context, name string) (jetstream.Stream, error) {
	stream, err := ask(ctx, func(ctx context.Context) (jetstream.Stream, error) {
		stream, err := s.js.Stream(ctx, name)
		if err == nil && leaderless(stream.CachedInfo()) {
			return nil, jetstream.ErrNoStreamResponse
		}
		return stream, err
	})
	if err != nil {
		return nil, unavailable("open stream "+name, err)
	}
	stream.CachedInfo().Config.AllowDirect = false
	return stream, nil
}

// leaderless reports that a follower has answered, during an election.
func leaderless(info *jetstream.StreamInfo) bool {
	return info.Config.Replicas > 1 && (info.Cluster == nil || info.Cluster.Leader == "")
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

// subjectsIn lists the subjects that have a message under the filter, in order.
func (s *Store) subjectsIn(ctx context.Context, name, filter string) ([]string, error) {
	info, err := ask(ctx, func(ctx context.Context) (*jetstream.StreamInfo, error) {
		// Info writes to its handle without a lock, so it gets one of its own.
		stream, err := s.js.Stream(ctx, name)
		if err != nil {
			return nil, err
		}
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(filter))
		if err == nil && leaderless(info) {
			return nil, jetstream.ErrNoStreamResponse
		}
		return info, err
	})
	if err != nil {
		return nil, unavailable("list", err)
	}
	return slices.Sorted(maps.Keys(info.State.Subjects)), nil
}

// deploymentsIn lists the deployments that have a message under the filter.
func (s *Store) deploymentsIn(ctx context.Context, name, filter string) ([]address.Deployment, error) {
	subjects, err := s.subjectsIn(ctx, name, filter)
	if err != nil {
		return nil, err
	}
	var names []address.Deployment
	for _, subject := range subjects {
		name, err := address.DeploymentIn(subject)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}
