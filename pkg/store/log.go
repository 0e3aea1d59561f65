package store

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
)

func logPrefix(shard int) string { return fmt.Sprintf("%s%d.", logsPrefix, shard) }

// Log is a position in the log of a deployment or an inventory, from which to
// read on or append. It is not safe for concurrent use.
type Log struct {
	store   *Store
	name    string
	stream  jetstream.Stream
	subject string

	// The stream sequence and the number of the last record passed.
	sequence, number uint64
	// The stream sequence of the last snapshot passed.
	base uint64
}

// Entry is a record's content.
type Entry struct {
	Time time.Time
	*storev1.Body
}

// Log returns the start of a deployment's log, which may be empty.
func (s *Store) Log(name address.Deployment) *Log { return s.log(name.String(), name.Tokens()) }

// InventoryLog returns the start of the log of a project's inventory. Its subject
// has one token fewer than a deployment's.
func (s *Store) InventoryLog(project string) *Log {
	return s.log("the inventory of project "+project, address.Token(project))
}

func (s *Store) log(name, tokens string) *Log {
	shard := int(crc32.ChecksumIEEE([]byte(tokens)) % shards)
	return &Log{store: s, name: name, stream: s.logs[shard], subject: logPrefix(shard) + tokens}
}

// Summary returns the summary in a deployment's last record, or nil.
func (s *Store) Summary(ctx context.Context, name address.Deployment) (*modelv1.Summary, error) {
	if err := s.Sync(ctx); err != nil {
		return nil, err
	}
	record, _, err := s.Log(name).last(ctx)
	return record.GetSummary(), err
}

// Summaries returns the last summary of each log in a project, ordered by name.
func (s *Store) Summaries(ctx context.Context, project string) ([]*modelv1.Summary, error) {
	if err := s.Sync(ctx); err != nil {
		return nil, err
	}
	var summaries []*modelv1.Summary
	for shard, stream := range s.logs {
		names, err := s.deploymentsIn(ctx, nameOf(stream), logPrefix(shard)+address.Token(project)+".*")
		if err != nil {
			return nil, err
		}
		more, err := s.lastSummaries(ctx, names)
		if err != nil {
			return nil, err
		}
		summaries = append(summaries, more...)
	}
	slices.SortFunc(summaries, func(a, b *modelv1.Summary) int {
		return strings.Compare(a.GetName().GetName(), b.GetName().GetName())
	})
	return summaries, nil
}

// parallelReads keeps a long list from costing a round trip for each of its entries.
const parallelReads = 32

func (s *Store) lastSummaries(ctx context.Context, names []address.Deployment) ([]*modelv1.Summary, error) {
	summaries := make([]*modelv1.Summary, len(names))
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(parallelReads)
	for i, name := range names {
		reads.Go(func() error {
			record, _, err := s.Log(name).last(ctx)
			summaries[i] = record.GetSummary()
			return err
		})
	}
	err := reads.Wait()
	return slices.DeleteFunc(summaries, func(summary *modelv1.Summary) bool { return summary == nil }), err
}

// Latest moves to the latest snapshot, and returns the entry that holds it, or
// nil if the log is empty.
func (l *Log) Latest(ctx context.Context) (*Entry, error) {
	record, sequence, err := l.read(l.store.current(ctx, l.stream, l.subject))
	if record == nil {
		return nil, err
	}
	if base := record.GetBase(); base != 0 {
		if record, sequence, err = l.read(next(ctx, l.stream, l.subject, base-1)); err != nil {
			return nil, err
		}
		if sequence != base {
			return nil, fmt.Errorf("the log of %s is damaged: its latest snapshot is missing", l.name)
		}
	}
	return l.pass(ctx, record, sequence)
}

// Next moves on by one record, and returns nil at the end of the log.
func (l *Log) Next(ctx context.Context) (*Entry, error) {
	record, sequence, err := l.read(next(ctx, l.stream, l.subject, l.sequence))
	if record == nil {
		return nil, err
	}
	if record.GetNumber() != l.number+1 {
		return nil, fault.Newf(ErrGap, "the log of %s is damaged: record %d follows record %d", l.name, record.GetNumber(), l.number)
	}
	return l.pass(ctx, record, sequence)
}

// Verify returns ErrConflict unless the position is the end of the log.
func (l *Log) Verify(ctx context.Context) error {
	return l.store.confirm(ctx, l.stream, l.subject, l.sequence)
}

// Append writes a record, and returns once that is on disk. The position is the
// fence: it fails with ErrConflict if anybody else has appended since. After any
// other error the record may or may not be in the log.
func (l *Log) Append(ctx context.Context, entry Entry, summary *modelv1.Summary) error {
	record := &storev1.Record{
		Number: l.number + 1, Time: timestamppb.New(entry.Time), Summary: summary,
		Content: &storev1.Record_Body{Body: entry.Body},
	}
	if entry.GetSnapshot() == nil && entry.GetInventory() == nil {
		record.Base = l.base
	}
	if proto.Size(entry.Body) > inlineLimit {
		sum, err := l.store.PutMessage(ctx, entry.Body)
		if err != nil {
			return err
		}
		record.Content = &storev1.Record_BodyDigest{BodyDigest: sum}
	}
	data, err := l.store.encode(l.subject, record)
	if err != nil {
		return err
	}
	sequence, err := l.store.publishAfter(ctx, l.subject, l.sequence, data)
	if err != nil {
		return err
	}
	l.advance(record, sequence)
	return nil
}

func (l *Log) last(ctx context.Context) (*storev1.Record, uint64, error) {
	return l.read(last(ctx, l.stream, l.subject))
}

func (l *Log) read(message *jetstream.RawStreamMsg, err error) (*storev1.Record, uint64, error) {
	if message == nil {
		return nil, 0, err
	}
	record := &storev1.Record{}
	if err := l.store.decode(l.subject, message.Data, record); err != nil {
		return nil, 0, err
	}
	return record, message.Sequence, nil
}

func (l *Log) pass(ctx context.Context, record *storev1.Record, sequence uint64) (*Entry, error) {
	body := record.GetBody()
	if sum := record.GetBodyDigest(); sum != "" {
		body = &storev1.Body{}
		if err := l.store.GetMessage(ctx, sum, body); err != nil {
			return nil, err
		}
	}
	l.advance(record, sequence)
	return &Entry{Time: record.GetTime().AsTime(), Body: body}, nil
}

func (l *Log) advance(record *storev1.Record, sequence uint64) {
	l.sequence, l.number = sequence, record.GetNumber()
	if l.base = record.GetBase(); l.base == 0 {
		l.base = sequence
	}
}
