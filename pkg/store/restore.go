package store

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/fault"
	backupv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/backup/v1"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

// restoring stands in for the proof of the key until a restore is whole, so
// nothing opens the store before then.
const restoring = "restoring"

var (
	errRestoring = errors.New("a restore of this store is under way, or was interrupted: let it end, or run 'tutti restore' again")
	errNotEmpty  = fault.Newf(fault.ErrExists, "there is a store here already, and a backup is restored only where there is none")
)

// Restoration is a store that is being filled from a backup.
type Restoration struct {
	*Store
	// snapshots has, for each log, the sequence that its latest snapshot has been given.
	snapshots map[string]uint64
}

// Restore has fill make a store where there is none, or only what an interrupted
// restore has left. The store can be opened only once fill has succeeded.
func Restore(ctx context.Context, conn *nats.Conn, key *seal.Key, fill func(context.Context, *Restoration) error, options ...Option) error {
	s, err := openWithoutKey(ctx, conn, options)
	if err != nil {
		return err
	}
	s.key = key
	return s.Alone(ctx, func(ctx context.Context) error {
		mark, err := s.beginRestore(ctx)
		if err != nil {
			return err
		}
		if err := fill(ctx, &Restoration{s, map[string]uint64{}}); err != nil {
			return err
		}
		_, err = s.publishAfter(ctx, keySubject, mark, s.seal(keySubject, nil))
		return err
	})
}

// beginRestore returns the sequence of the mark, which is then all that the store holds.
func (s *Store) beginRestore(ctx context.Context) (uint64, error) {
	proof, err := s.current(ctx, s.blobs, keySubject)
	if err != nil {
		return 0, err
	}
	if proof != nil && string(proof.Data) != restoring {
		return 0, errNotEmpty
	}
	mark, err := s.publishAfter(ctx, keySubject, sequenceOf(proof), []byte(restoring))
	if errors.Is(err, ErrConflict) {
		return 0, errNotEmpty
	}
	if err != nil || proof == nil {
		return mark, err
	}
	streams, err := s.durableStreams(ctx)
	for _, stream := range streams {
		var options []jetstream.StreamPurgeOpt
		if nameOf(stream) == nameOf(s.blobs) {
			options = append(options, jetstream.WithPurgeSequence(mark))
		}
		if err := purge(ctx, stream, options...); err != nil {
			return 0, err
		}
	}
	return mark, err
}

// Add takes what Dump emitted, in the same order.
func (r *Restoration) Add(ctx context.Context, frame *backupv1.Frame) error {
	switch message := frame.GetMessage(); {
	case message == nil:
		var config jetstream.StreamConfig
		if err := json.Unmarshal(frame.GetStream(), &config); err != nil {
			return err
		}
		_, err := r.openStream(ctx, config)
		return err
	case strings.HasPrefix(message.GetSubject(), logsPrefix):
		return r.addRecord(ctx, message.GetSubject(), message.GetData())
	default:
		_, err := r.publish(ctx, message.GetSubject(), message.GetData())
		return err
	}
}

// addRecord points a record at its snapshot, whose sequence is another here.
func (r *Restoration) addRecord(ctx context.Context, subject string, data []byte) error {
	var record storev1.Record
	err := r.decode(subject, data, &record)
	if err == nil && record.GetBase() != 0 {
		record.Base = r.snapshots[subject]
		data, err = r.encode(subject, &record)
	}
	if err != nil {
		return err
	}
	sequence, err := r.publish(ctx, subject, data)
	if record.GetBase() == 0 {
		r.snapshots[subject] = sequence
	}
	return err
}
