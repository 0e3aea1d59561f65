package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// maxCopies is JetStream's limit.
	maxCopies = 5
	// assemblyTime is how long the servers of a cluster have to start and elect a leader.
	assemblyTime = time.Minute
)

// Option changes how a store is opened.
type Option func(*Store)

// WithCopies keeps the data on that many servers of a cluster. The default, and
// zero, is one. A store that has fewer copies gets more, and none is ever dropped.
func WithCopies(copies int) Option {
	return func(s *Store) {
		if copies != 0 {
			s.copies = copies
		}
	}
}

// openStream waits until the cluster can provide a stream with enough copies.
func (s *Store) openStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, assemblyTime)
	defer cancel()
	var tooFew error
	for {
		stream, err := ask(ctx, func(ctx context.Context) (jetstream.Stream, error) { return s.provide(ctx, config) })
		switch {
		case hasCode(err, notClustered):
			return nil, s.tooFewServers(err)
		case hasCode(err, noPeers):
			tooFew = s.tooFewServers(err)
		case err == nil && growing(stream):
			err = errors.New("the copies of " + config.Name + " are still being made")
		case !passing(err):
			return stream, unavailable("open stream "+config.Name, err)
		}
		select {
		case <-time.After(longestPause):
		case <-ctx.Done():
			if tooFew != nil {
				return nil, tooFew
			}
			return nil, unavailable("NATS is not ready; check that JetStream is on, and that most of its servers are running", err)
		}
	}
}

func (s *Store) tooFewServers(cause error) error {
	return fmt.Errorf("%d copies of the data need as many NATS servers in one cluster, and there are fewer: "+
		"start more, or lower --copies (%w)", s.copies, cause)
}

// provide makes a stream if it is missing, and gives it more copies if it has too few.
func (s *Store) provide(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := s.js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if s.conn.ConnectedClusterName() != "" || s.copies > 1 {
			// In memory, its Raft log would be too. After a restart and an election,
			// NATS 2.15 was seen to leave a copy of such a stream behind for good.
			config.Storage = jetstream.FileStorage
		}
		return s.js.CreateStream(ctx, s.withCopies(config))
	}
	if err != nil || stream.CachedInfo().Config.Replicas >= s.copies {
		return stream, err
	}
	if s.conn.ConnectedClusterName() == "" {
		return nil, &jetstream.APIError{Code: 500, ErrorCode: notClustered, Description: "the server is not in a cluster"}
	}
	return s.js.UpdateStream(ctx, s.withCopies(stream.CachedInfo().Config))
}

func (s *Store) withCopies(config jetstream.StreamConfig) jetstream.StreamConfig {
	if config.Replicas = s.copies; s.copies > 1 && !config.AllowRollup {
		config.Subjects, config.AllowRollup = append(config.Subjects, checkPrefix+config.Name), true
	}
	return config
}

// growing reports that a stream's new copies do not count yet, so that a write
// would be acknowledged by fewer servers than were asked for.
func growing(stream jetstream.Stream) bool {
	cluster := stream.CachedInfo().Cluster
	return cluster != nil && cluster.Desired != nil && cluster.Desired.Origin != nil &&
		cluster.Desired.Origin.Replicas < stream.CachedInfo().Config.Replicas
}

// replicated reports whether a stream has copies, which may lag.
func replicated(stream jetstream.Stream) bool { return stream.CachedInfo().Config.Replicas > 1 }
