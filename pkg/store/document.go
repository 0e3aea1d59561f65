package store

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
)

// document is a message of any size that has a subject to itself. It is empty until it is first changed.
type document[M proto.Message] struct {
	store   *Store
	stream  jetstream.Stream
	subject string
}

func (d document[M]) read(ctx context.Context) (content M, sequence uint64, err error) {
	content, _ = content.ProtoReflect().New().Interface().(M)
	message, err := d.store.current(ctx, d.stream, d.subject)
	if message == nil {
		return content, 0, err
	}
	return content, message.Sequence, d.store.Unpack(ctx, d.subject, message.Data, content)
}

// change stores what edit makes of the document, if that differs. It calls edit again
// whenever another writer has come first.
func (d document[M]) change(ctx context.Context, edit func(M) error) error {
	for {
		before, sequence, err := d.read(ctx)
		if err != nil {
			return err
		}
		after := proto.CloneOf(before)
		if err := edit(after); err != nil || proto.Equal(before, after) {
			return err
		}
		data, err := d.store.Pack(ctx, d.subject, after)
		if err != nil {
			return err
		}
		if _, err := d.store.publishAfter(ctx, d.subject, sequence, data); !errors.Is(err, ErrConflict) {
			return err
		}
	}
}
