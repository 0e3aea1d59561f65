package store

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/address"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/subject"
)

// Notify signals whenever something is published on one of the subjects, until
// stop is called. Signals that come faster than they are taken are merged. It
// also signals once a second, as NATS does not promise to deliver every message.
func (s *Store) Notify(subjects ...string) (signals <-chan struct{}, stop func(), err error) {
	signal := make(chan struct{}, 1)
	raise := func() {
		select {
		case signal <- struct{}{}:
		default:
		}
	}
	ctx, stop := context.WithCancel(context.Background())
	for _, to := range subjects {
		subscription, err := s.conn.Subscribe(to, func(*nats.Msg) { raise() })
		if err != nil {
			stop()
			return nil, nil, unavailable("subscribe", err)
		}
		context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
	}
	go func() {
		for ticks := time.Tick(time.Second); ; raise() {
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
	}()
	return signal, stop, nil
}

// AwaitSummary returns a deployment's summary as soon as done accepts it. It reads
// one record for each change, however long the run is.
func (s *Store) AwaitSummary(ctx context.Context, name address.Deployment, done func(*modelv1.Summary) bool) (*modelv1.Summary, error) {
	news, stop, err := s.Notify(subject.Events(name))
	if err != nil {
		return nil, err
	}
	defer stop()
	for {
		if summary, err := s.Summary(ctx, name); err != nil || done(summary) {
			return summary, err
		}
		if err := s.Room(); err != nil {
			return nil, err
		}
		select {
		case <-news:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
