package lccn

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// remembered is how many of a subscription's latest events are known when they are repeated.
const remembered = 1000

var errRepeat = errors.New("the event has been published before")

// Publish returns once the event is stored for each subscription that it matches,
// behind those published before it. A repeat of an event's id does nothing.
func (h *Hub) Publish(ctx context.Context, event *nfvv1.Event) error {
	subscriptions, err := h.subscriptions.List(ctx, event.GetInstance().GetProject())
	if err != nil {
		return err
	}
	var stored string
	for _, subscription := range subscriptions {
		wanted, err := readFilter(subscription.GetFilter())
		if err == nil {
			err = h.expire(ctx, subscription, wanted.Instances.IDs, event)
		}
		if err != nil {
			return err
		}
		if !wanted.matches(event) {
			continue
		}
		if stored == "" {
			if stored, err = h.store.PutMessage(ctx, event); err != nil {
				return err
			}
		}
		if err := h.enqueue(ctx, subscription, event.GetId(), stored); err != nil && !errors.Is(err, errRepeat) {
			return err
		}
	}
	return nil
}

func (h *Hub) enqueue(ctx context.Context, to *nfvv1.Subscription, id, stored string) error {
	sum := sha256.Sum256([]byte(id))
	mark := binary.BigEndian.Uint64(sum[:])
	var full bool
	err := h.outboxes.Change(ctx, to.GetProject(), to.GetId(), func(box *nfvv1.Outbox) (*nfvv1.Outbox, error) {
		if box == nil {
			box = &nfvv1.Outbox{Project: to.GetProject(), Subscription: to.GetId(), Key: to.GetKey()}
		}
		if slices.Contains(box.GetSeen(), mark) {
			return nil, errRepeat
		}
		full = len(box.GetEntries()) >= h.limits.waiting
		box.Seen = latest(append(box.Seen, mark), remembered)
		box.Entries = latest(append(box.Entries, &nfvv1.Outbox_Entry{Event: stored, Queued: timestamppb.Now()}), h.limits.waiting)
		return box, nil
	})
	if err == nil && full {
		h.log.Warn("dropped the oldest notification, as too many are waiting", "project", to.GetProject(), "subscription", to.GetId())
	}
	return err
}

func latest[T any](items []T, count int) []T { return items[max(0, len(items)-count):] }
