package store

import (
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// ErrConflict means that another writer came first.
var ErrConflict = fault.Newf(fault.ErrUnavailable, "another orchestrator has written meanwhile")

// errUncertain ends a write whose answer was lost, and whose subject has been written again since.
var errUncertain = fault.Newf(fault.ErrUnavailable, "store: a write got no answer, and may or may not have been stored")

func unavailable(action string, err error) error {
	if err == nil {
		return nil
	}
	return fault.Newf(fault.ErrUnavailable, "store: %s: %w", action, err)
}

// write repeats a message until it is stored or refused. Doubtful says that an
// earlier try got no answer, so that a refusal may be due to the message itself.
func (s *Store) write(ctx context.Context, message *nats.Msg) (sequence uint64, doubtful bool, err error) {
	// Leases are in memory.
	if !strings.HasPrefix(message.Subject, leasePrefix) && message.Subject != upkeepSubject {
		if err := s.Room(); err != nil {
			return 0, false, err
		}
	}
	ack, err := ask(ctx, func(ctx context.Context) (*jetstream.PubAck, error) {
		ack, err := s.js.PublishMsg(ctx, message, jetstream.WithRetryAttempts(0))
		doubtful = doubtful || unanswered(err)
		return ack, err
	})
	if hasCode(err, wrongSequence) {
		return 0, doubtful, ErrConflict
	}
	if err != nil {
		return 0, doubtful, unavailable("write", err)
	}
	return ack.Sequence, doubtful, nil
}

// publish stores a message once, however often it has to be sent.
func (s *Store) publish(ctx context.Context, subject string, data []byte) (uint64, error) {
	sequence, _, err := s.write(ctx, &nats.Msg{Subject: subject, Data: data, Header: nats.Header{jetstream.MsgIDHeader: {rand.Text()}}})
	return sequence, err
}

// writeHeader tells a conditional write from any other with the same content.
const writeHeader = "Tutti-Write"

// publishAfter writes only if the subject's last message has the given sequence.
// Zero means that the subject has none. After ErrConflict the message is certainly
// not stored, and after any other error it may be.
func (s *Store) publishAfter(ctx context.Context, subject string, after uint64, data []byte) (uint64, error) {
	id := rand.Text()
	sequence, doubtful, err := s.write(ctx, &nats.Msg{Subject: subject, Data: data, Header: nats.Header{
		jetstream.ExpectedLastSubjSeqHeader: {strconv.FormatUint(after, 10)}, writeHeader: {id},
	}})
	if !doubtful || !errors.Is(err, ErrConflict) {
		return sequence, err
	}
	stream, err := ask(ctx, func(ctx context.Context) (jetstream.Stream, error) {
		name, err := s.js.StreamNameBySubject(ctx, subject)
		if err != nil {
			return nil, err
		}
		return s.js.Stream(ctx, name)
	})
	if err != nil {
		return 0, errUncertain
	}
	switch stored, _ := next(ctx, stream, subject, after); {
	case stored == nil:
		return 0, errUncertain
	case stored.Header.Get(writeHeader) == id:
		return stored.Sequence, nil
	case stream.CachedInfo().Config.MaxMsgsPerSubject == 1:
		return 0, errUncertain // The other writer's message may have replaced this one.
	}
	return 0, ErrConflict
}

// erase removes a message, unless it has gone already.
func erase(ctx context.Context, stream jetstream.Stream, sequence uint64) error {
	_, err := ask(ctx, func(ctx context.Context) (any, error) {
		err := stream.DeleteMsg(ctx, sequence)
		if errors.Is(err, jetstream.ErrMsgDeleteUnsuccessful) {
			// nats.go keeps only the text of the reason, so look for the message.
			if _, missing := stream.GetMsg(ctx, sequence); missing != nil {
				_, err = found(nil, missing)
			}
		}
		return nil, err
	})
	return err
}

func purge(ctx context.Context, stream jetstream.Stream, options ...jetstream.StreamPurgeOpt) error {
	_, err := ask(ctx, func(ctx context.Context) (any, error) { return nil, stream.Purge(ctx, options...) })
	return unavailable("delete", err)
}

// last returns a subject's last message, or nil. It may be out of date: see current.
func last(ctx context.Context, stream jetstream.Stream, subject string) (*jetstream.RawStreamMsg, error) {
	return found(ask(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return stream.GetLastMsgForSubject(ctx, subject)
	}))
}

// next returns a subject's first message after a sequence, or nil.
func next(ctx context.Context, stream jetstream.Stream, subject string, after uint64) (*jetstream.RawStreamMsg, error) {
	return found(ask(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(subject))
	}))
}

func found(message *jetstream.RawStreamMsg, err error) (*jetstream.RawStreamMsg, error) {
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	}
	return message, unavailable("read", err)
}

func nameOf(stream jetstream.Stream) string { return stream.CachedInfo().Config.Name }
