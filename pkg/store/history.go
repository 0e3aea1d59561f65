package store

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/address"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
)

const logsPrefix = "tutti.log."

// ErrGap means that a log lacks the record after a position. A reader that has
// lain idle may have been overtaken by Trim, and can start again from Latest.
var ErrGap = errors.New("a record is missing")

// Deployments lists the names that have a log, in every project.
func (s *Store) Deployments(ctx context.Context) ([]address.Deployment, error) {
	var all []address.Deployment
	for shard, stream := range s.logs {
		names, err := s.deploymentsIn(ctx, nameOf(stream), logPrefix(shard)+"*.*")
		if err != nil {
			return nil, err
		}
		all = append(all, names...)
	}
	return all, nil
}

// Logs returns the start of every log, of a deployment or an inventory.
func (s *Store) Logs(ctx context.Context) ([]*Log, error) {
	var logs []*Log
	for shard, stream := range s.logs {
		subjects, err := s.subjectsIn(ctx, nameOf(stream), logPrefix(shard)+">")
		if err != nil {
			return nil, err
		}
		for _, subject := range subjects {
			logs = append(logs, &Log{store: s, name: subject, stream: stream, subject: subject})
		}
	}
	return logs, nil
}

// Trim deletes the start of a log, as far as spent accepts each record in view of
// the last one. If that is the last too, the whole log goes. Otherwise what remains
// starts with a snapshot, which starts a run if the log is a deployment's.
func (l *Log) Trim(ctx context.Context, spent func(record, last *storev1.Record) bool) error {
	final, end, err := l.read(l.store.current(ctx, l.stream, l.subject))
	if final == nil {
		return err
	}
	keepFrom := end + 1
	if !spent(final, final) {
		if keepFrom, err = l.firstToKeep(ctx, func(record *storev1.Record) bool { return spent(record, final) }); keepFrom == 0 {
			return err
		}
	}
	return purge(ctx, l.stream, jetstream.WithPurgeSubject(l.subject), jetstream.WithPurgeSequence(keepFrom))
}

// firstToKeep returns a sequence, or zero if there is nothing to delete.
func (l *Log) firstToKeep(ctx context.Context, spent func(*storev1.Record) bool) (keepFrom uint64, err error) {
	var previous *storev1.Record
	for after := uint64(0); previous == nil || spent(previous); {
		record, sequence, err := l.read(next(ctx, l.stream, l.subject, after))
		if record == nil {
			return keepFrom, err
		}
		if previous != nil && record.GetBase() == 0 && !sameRun(previous, record) {
			keepFrom = sequence
		}
		previous, after = record, sequence
	}
	return keepFrom, nil
}

func sameRun(a, b *storev1.Record) bool {
	first, second := a.GetSummary(), b.GetSummary()
	return first != nil && first.GetUid() == second.GetUid() && first.GetRun() == second.GetRun()
}
