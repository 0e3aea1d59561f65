package store

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Reads do not pass through Raft. A leader that is cut off from its peers goes on
// answering them for up to 20 seconds, while another takes writes. Only a write
// shows that an answer is current, so each stream with copies has a subject for
// empty ones, of which it keeps the last.
const checkPrefix = "tutti.check."

func (s *Store) check(ctx context.Context, stream jetstream.Stream, header nats.Header) error {
	if stream.CachedInfo().Config.MaxMsgsPerSubject != 1 {
		header.Set(jetstream.MsgRollup, jetstream.MsgRollupSubject)
	}
	_, _, err := s.write(ctx, &nats.Msg{Subject: checkPrefix + nameOf(stream), Header: header})
	return err
}

// Sync returns once this replica is known to be with the majority of the NATS
// servers, so that the reads which follow are not answered from the far side of a
// partition. With a single copy it does nothing.
func (s *Store) Sync(ctx context.Context) error {
	if !replicated(s.leases) {
		return nil
	}
	return s.check(ctx, s.leases, nats.Header{})
}

// confirm returns ErrConflict unless a subject's last message has the given
// sequence, by the word of a majority. Zero means that the subject has none.
func (s *Store) confirm(ctx context.Context, stream jetstream.Stream, subject string, sequence uint64) error {
	if replicated(stream) {
		return s.check(ctx, stream, nats.Header{
			jetstream.ExpectedLastSubjSeqHeader:     {strconv.FormatUint(sequence, 10)},
			jetstream.ExpectedLastSubjSeqSubjHeader: {subject},
		})
	}
	message, err := last(ctx, stream, subject)
	if err == nil && sequenceOf(message) != sequence {
		return ErrConflict
	}
	return err
}

// current is last for a caller that acts on the answer, and makes no conditional
// write that would show it to be out of date.
func (s *Store) current(ctx context.Context, stream jetstream.Stream, subject string) (*jetstream.RawStreamMsg, error) {
	if err := s.Sync(ctx); err != nil {
		return nil, err
	}
	return s.lastAtLeader(ctx, stream, subject)
}

// lastAtLeader is last, even for a stream whose followers answer reads. nats.go
// has no call for that.
func (s *Store) lastAtLeader(ctx context.Context, stream jetstream.Stream, subject string) (*jetstream.RawStreamMsg, error) {
	if !replicated(stream) || !stream.CachedInfo().Config.AllowDirect {
		return last(ctx, stream, subject)
	}
	request, err := json.Marshal(map[string]string{"last_by_subj": subject})
	if err != nil {
		return nil, err
	}
	return found(ask(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		reply, err := s.conn.RequestWithContext(ctx, jetstream.DefaultAPIPrefix+"STREAM.MSG.GET."+nameOf(stream), request)
		if err != nil {
			return nil, err
		}
		var answer struct {
			Error   *jetstream.APIError `json:"error"`
			Message struct {
				Sequence uint64 `json:"seq"`
				Data     []byte `json:"data"`
			} `json:"message"`
		}
		if err := json.Unmarshal(reply.Data, &answer); err != nil {
			return nil, err
		}
		if answer.Error != nil {
			return nil, answer.Error
		}
		return &jetstream.RawStreamMsg{Subject: subject, Sequence: answer.Message.Sequence, Data: answer.Message.Data}, nil
	}))
}

func sequenceOf(message *jetstream.RawStreamMsg) uint64 {
	if message == nil {
		return 0
	}
	return message.Sequence
}
