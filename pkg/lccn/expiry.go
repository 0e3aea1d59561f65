package lccn

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// expire removes a subscription that has been spent for as long as a notification may wait.
// SOL003 leaves that to the subscriber, who so has time for it, but ONAP subscribes to each
// instance and never unsubscribes. instances are the ids in the subscription's filter.
func (h *Hub) expire(ctx context.Context, s *nfvv1.Subscription, instances []string, event *nfvv1.Event) error {
	if s.GetSpent() != nil && time.Since(s.GetSpent().AsTime()) > h.limits.age {
		return h.remove(ctx, s)
	}
	id := event.GetInstance().GetId()
	if !event.GetDeleted() || !slices.Contains(instances, id) {
		return nil
	}
	return h.change(ctx, s, func(s *nfvv1.Subscription) *nfvv1.Subscription {
		if !slices.Contains(s.GetGone(), id) {
			s.Gone = append(s.Gone, id)
		}
		if len(s.GetGone()) == len(slices.Compact(slices.Sorted(slices.Values(instances)))) {
			s.Spent = timestamppb.Now()
		}
		return s
	})
}
