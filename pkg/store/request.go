package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// Patience is how long a request is repeated for. It outlasts an election,
	// which NATS begins 4 to 9 seconds after it last heard from a leader.
	Patience = 20 * time.Second
	// A request to a server that has frozen gets no answer at all. So the first
	// try is short, and later ones allow for a server that is merely slow.
	firstTimeout   = time.Second
	requestTimeout = 5 * time.Second
	longestPause   = 250 * time.Millisecond
)

// JetStream's codes that nats.go has no name for.
const (
	noPeers            jetstream.ErrorCode = 10005
	clusterUnavailable jetstream.ErrorCode = 10008
	notLeader          jetstream.ErrorCode = 10009
	wrongSequence      jetstream.ErrorCode = 10071
	notClustered       jetstream.ErrorCode = 10074
	streamOffline      jetstream.ErrorCode = 10118
	// These two say that another write is on its way through Raft, where it may yet fail.
	duplicateInFlight jetstream.ErrorCode = 10158
	subjectInFlight   jetstream.ErrorCode = 10164
)

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}

// unanswered reports whether a request may have been carried out all the same.
func unanswered(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrTimeout) || errors.Is(err, nats.ErrDisconnected)
}

// passing reports whether an error is one that an election or a reconnection ends.
func passing(err error) bool {
	return unanswered(err) || errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrNoStreamResponse) ||
		errors.Is(err, nats.ErrReconnectBufExceeded) || errors.Is(err, nats.ErrConnectionReconnecting) ||
		hasCode(err, clusterUnavailable, notLeader, streamOffline, duplicateInFlight, subjectInFlight)
}

// ask repeats a request while it fails in passing, for up to Patience.
func ask[T any](ctx context.Context, request func(context.Context) (T, error)) (T, error) {
	deadline, timeout := time.Now().Add(Patience), firstTimeout
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		try, cancel := context.WithTimeout(ctx, timeout)
		answer, err := request(try)
		cancel()
		if !passing(err) || time.Now().After(deadline) {
			return answer, err
		}
		if unanswered(err) {
			timeout = min(timeout*3/2, requestTimeout)
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return answer, err
		}
	}
}
