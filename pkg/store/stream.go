package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
)

// requestTimeout bounds each request, so that a lost one is tried again.
const requestTimeout = 5 * time.Second

// ErrConflict means that another writer came first.
var ErrConflict = fault.Newf(fault.ErrUnavailable, "another orchestrator has written meanwhile")

// The codes of a wrong expected sequence, from one server and from a cluster.
const (
	wrongSequence           jetstream.ErrorCode = 10071
	wrongSequenceReplicated jetstream.ErrorCode = 10164
)

func unavailable(action string, err error) error {
	if err == nil {
		return nil
	}
	return fault.Newf(fault.ErrUnavailable, "store: %s: %w", action, err)
}

func (s *Store) publish(ctx context.Context, subject string, data []byte, options ...jetstream.PublishOpt) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	ack, err := s.js.Publish(ctx, subject, data, options...)
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok &&
		(refusal.ErrorCode == wrongSequence || refusal.ErrorCode == wrongSequenceReplicated) {
		return 0, ErrConflict
	}
	if err != nil {
		return 0, unavailable("write", err)
	}
	return ack.Sequence, nil
}

// publishAfter writes only if the subject's last message has the given sequence.
// Zero means that the subject has none.
func (s *Store) publishAfter(ctx context.Context, subject string, sequence uint64, data []byte) (uint64, error) {
	return s.publish(ctx, subject, data, jetstream.WithExpectLastSequencePerSubject(sequence))
}

// last returns a subject's last message, or nil.
func last(ctx context.Context, stream jetstream.Stream, subject string) (*jetstream.RawStreamMsg, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return found(stream.GetLastMsgForSubject(ctx, subject))
}

// next returns a subject's first message after a sequence, or nil.
func next(ctx context.Context, stream jetstream.Stream, subject string, after uint64) (*jetstream.RawStreamMsg, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return found(stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(subject)))
}

func found(message *jetstream.RawStreamMsg, err error) (*jetstream.RawStreamMsg, error) {
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	}
	return message, unavailable("read", err)
}

// deploymentsIn lists the deployments that have a message under the filter.
func (s *Store) deploymentsIn(ctx context.Context, name, filter string) ([]address.Deployment, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// Info writes to its handle without a lock, so it gets one of its own.
	stream, err := s.js.Stream(ctx, name)
	if err != nil {
		return nil, unavailable("list", err)
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(filter))
	if err != nil {
		return nil, unavailable("list", err)
	}
	var names []address.Deployment
	for _, subject := range slices.Sorted(maps.Keys(info.State.Subjects)) {
		name, err := address.DeploymentIn(subject)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

func nameOf(stream jetstream.Stream) string { return stream.CachedInfo().Config.Name }
