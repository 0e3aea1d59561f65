package store

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	backupv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/backup/v1"
)

// Dump emits every durable stream, each followed by its messages, while writes go on.
//
// The logs are cut first. Rows follow at once, as a write replaces the old one.
// Blobs come last: each is stored before whatever names it, and none is deleted meanwhile.
func (s *Store) Dump(ctx context.Context, emit func(*backupv1.Frame) error) error {
	return s.Alone(ctx, func(ctx context.Context) error {
		streams, err := s.durableStreams(ctx)
		if err != nil {
			return err
		}
		slices.SortStableFunc(streams, func(a, b jetstream.Stream) int { return s.turn(a) - s.turn(b) })
		cut, err := s.cutLogs(ctx)
		if err != nil {
			return err
		}
		for _, stream := range streams {
			if err := s.dumpStream(ctx, nameOf(stream), cut, emit); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) turn(stream jetstream.Stream) int {
	switch {
	case holdsRows(stream):
		return 0
	case nameOf(stream) == nameOf(s.blobs):
		return 2
	}
	return 1
}

func holdsRows(stream jetstream.Stream) bool {
	config := stream.CachedInfo().Config
	return config.MaxMsgsPerSubject == 1 && config.MaxAge == 0
}

// cutLogs returns where each stream of logs ends. Deployments depend on each other
// only through inventories, so the ends agree if none of those has moved meanwhile.
func (s *Store) cutLogs(ctx context.Context) (map[string]uint64, error) {
	for {
		before, err := s.inventoryEnds(ctx)
		if err != nil {
			return nil, err
		}
		cut := map[string]uint64{}
		for shard, stream := range s.logs {
			message, err := last(ctx, stream, logPrefix(shard)+">")
			if err != nil {
				return nil, err
			}
			cut[nameOf(stream)] = sequenceOf(message)
		}
		if after, err := s.inventoryEnds(ctx); err != nil || after == before {
			return cut, err
		}
	}
}

func (s *Store) inventoryEnds(ctx context.Context) (ends [shards]uint64, err error) {
	for shard, stream := range s.logs {
		message, err := last(ctx, stream, logPrefix(shard)+"*")
		if err != nil {
			return ends, err
		}
		ends[shard] = sequenceOf(message)
	}
	return ends, nil
}

func (s *Store) dumpStream(ctx context.Context, name string, cut map[string]uint64, emit func(*backupv1.Frame) error) error {
	stream, err := s.atLeader(ctx, name)
	if err != nil {
		return err
	}
	until, isLog := cut[name]
	switch {
	case holdsRows(stream):
		until = math.MaxUint64 // A row that changes moves to the end.
	case !isLog:
		until = stream.CachedInfo().State.LastSeq
	}
	config, err := json.Marshal(portable(stream.CachedInfo().Config))
	if err != nil {
		return err
	}
	if err := emit(&backupv1.Frame{Kind: &backupv1.Frame_Stream{Stream: config}}); err != nil {
		return err
	}
	return walk(ctx, stream, ">", until, func(message *jetstream.RawStreamMsg) error {
		if message.Subject == keySubject {
			return nil
		}
		return emit(&backupv1.Frame{Kind: &backupv1.Frame_Message{Message: &backupv1.Message{Subject: message.Subject, Data: message.Data}}})
	})
}

// portable leaves out what belongs to the servers that a stream is on.
func portable(config jetstream.StreamConfig) jetstream.StreamConfig {
	if check := slices.Index(config.Subjects, checkPrefix+config.Name); check >= 0 {
		config.Subjects, config.AllowRollup = slices.Delete(slices.Clone(config.Subjects), check, check+1), false
	}
	config.Replicas, config.Placement, config.Metadata = 0, nil, nil
	return config
}
