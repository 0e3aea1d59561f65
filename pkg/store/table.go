package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
)

const tablePrefix = "tutti.table."

// Table holds small records of one kind, each under a project and a name.
type Table[M proto.Message] struct {
	store  *Store
	prefix string
}

// TableOf returns the table of a kind, whose name is part of the stored format.
func TableOf[M proto.Message](s *Store, kind string) Table[M] {
	return Table[M]{s, tablePrefix + address.Token(kind) + "."}
}

// Subject is where a row is written, for [Store.Notify].
func (t Table[M]) Subject(project, name string) string {
	return t.prefix + address.Token(project) + "." + address.Token(name)
}

// Subjects matches the subject of every row, for [Store.Notify].
func (t Table[M]) Subjects() string { return t.prefix + ">" }

// Get returns a row, or nil.
func (t Table[M]) Get(ctx context.Context, project, name string) (M, error) {
	message, err := t.store.current(ctx, t.store.tables, t.Subject(project, name))
	if err != nil {
		var none M
		return none, err
	}
	return t.read(message)
}

// read gives nil for a row that is missing or has been removed.
func (t Table[M]) read(message *jetstream.RawStreamMsg) (M, error) {
	var none M
	if message == nil || len(message.Data) == 0 {
		return none, nil
	}
	row, _ := none.ProtoReflect().New().Interface().(M)
	return row, t.store.decode(message.Subject, message.Data, row)
}

// Change replaces a row, which is nil if there is none, with what change makes of
// it. Nil removes it. Change is called again whenever another writer has come first.
func (t Table[M]) Change(ctx context.Context, project, name string, change func(M) (M, error)) error {
	for {
		if err := t.tryChange(ctx, t.Subject(project, name), change); !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

func (t Table[M]) tryChange(ctx context.Context, subject string, change func(M) (M, error)) error {
	message, err := t.store.current(ctx, t.store.tables, subject)
	if err != nil {
		return err
	}
	row, err := t.read(message)
	if err == nil {
		row, err = change(row)
	}
	if err != nil {
		return err
	}
	sequence := sequenceOf(message)
	if !row.ProtoReflect().IsValid() {
		return t.remove(ctx, subject, sequence)
	}
	data, err := t.store.encode(subject, row)
	if err != nil {
		return err
	}
	if len(data) > inlineLimit {
		return fmt.Errorf("the record on %s has %d bytes, and the limit is %d", subject, len(data), inlineLimit)
	}
	_, err = t.store.publishAfter(ctx, subject, sequence, data)
	return err
}

// remove first writes an empty message, since only a write can be conditional.
func (t Table[M]) remove(ctx context.Context, subject string, sequence uint64) error {
	if sequence == 0 {
		return nil
	}
	marker, err := t.store.publishAfter(ctx, subject, sequence, nil)
	if err == nil {
		_ = t.store.tables.DeleteMsg(ctx, marker) // a marker that stays reads as no row
	}
	return err
}

// List returns a project's rows, or with no project all rows, in the order of their last change.
func (t Table[M]) List(ctx context.Context, project string) ([]M, error) {
	if err := t.store.Sync(ctx); err != nil {
		return nil, err
	}
	filter := t.prefix + ">"
	if project != "" {
		filter = t.prefix + address.Token(project) + ".*"
	}
	var rows []M
	// A row that changes meanwhile is met again.
	places := map[string]int{}
	for sequence := uint64(0); ; {
		message, err := next(ctx, t.store.tables, filter, sequence)
		if message == nil {
			return rows, err
		}
		sequence = message.Sequence
		row, err := t.read(message)
		switch place, seen := places[message.Subject]; {
		case err != nil:
			return nil, err
		case !row.ProtoReflect().IsValid():
		case seen:
			rows[place] = row
		default:
			places[message.Subject] = len(rows)
			rows = append(rows, row)
		}
	}
}

// Since hands over each row that was written after a position, in order, and returns
// how far it got, even with an error. The start is position zero. It does not tell of removals.
func (t Table[M]) Since(ctx context.Context, position uint64, use func(M)) (uint64, error) {
	for {
		message, err := next(ctx, t.store.tables, t.Subjects(), position)
		if message == nil {
			return position, err
		}
		row, err := t.read(message)
		if err != nil {
			return position, err
		}
		if position = message.Sequence; row.ProtoReflect().IsValid() {
			use(row)
		}
	}
}
