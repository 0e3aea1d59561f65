package lccn

import (
	"context"
	"errors"
	"net/http"

	"github.com/google/uuid"

	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// subscribe stores a subscription and returns it, or else returns its duplicate with fault.ErrExists.
func (h *Hub) subscribe(ctx context.Context, s *nfvv1.Subscription) (*nfvv1.Subscription, error) {
	existing, err := h.subscriptions.List(ctx, s.GetProject())
	if err != nil {
		return nil, err
	}
	for _, other := range existing {
		if other.GetKey() == s.GetKey() {
			return other, fault.ErrExists
		}
	}
	if len(existing) >= h.limits.subscriptions {
		return nil, fault.Newf(fault.ErrRefused, "the project has %d subscriptions, which is the limit: delete some", len(existing))
	}
	if err := h.testCallback(ctx, s); err != nil {
		return nil, err
	}
	s.Id = uuid.NewString()
	stored := s
	err = h.subscriptions.Change(ctx, s.GetProject(), s.GetKey(), func(other *nfvv1.Subscription) (*nfvv1.Subscription, error) {
		if other != nil {
			stored = other
			return nil, fault.ErrExists
		}
		return s, nil
	})
	return stored, err
}

// testCallback is the standard's GET, but content with any answer: ONAP's callback takes only POST.
func (h *Hub) testCallback(ctx context.Context, s *nfvv1.Subscription) error {
	const remedy = "the operator lists hosts with --callback-host"
	if err := h.client.Check(s.GetCallback()); err != nil {
		return fault.Newf(fault.ErrInvalid, "callbackUri: %w (%s)", err, remedy)
	}
	if endpoint := s.GetTokenUrl(); endpoint != "" {
		if err := h.client.Check(endpoint); err != nil {
			return fault.Newf(fault.ErrInvalid, "tokenEndpoint: %w (%s)", err, remedy)
		}
	}
	if _, err := h.call(ctx, h.callerOf(s), s, http.MethodGet, nil); err != nil {
		return fault.Newf(fault.ErrInvalid, "the callback cannot be reached: %w", err)
	}
	return nil
}

var errNoSubscription = fault.Newf(fault.ErrNotFound, "there is no such subscription")

func (h *Hub) subscription(ctx context.Context, project, id string) (*nfvv1.Subscription, error) {
	all, err := h.subscriptions.List(ctx, project)
	if err != nil {
		return nil, err
	}
	for _, s := range all {
		if s.GetId() == id {
			return s, nil
		}
	}
	return nil, errNoSubscription
}

func (h *Hub) unsubscribe(ctx context.Context, project, id string) error {
	s, err := h.subscription(ctx, project, id)
	if err != nil {
		return err
	}
	return h.remove(ctx, s)
}

func (h *Hub) remove(ctx context.Context, s *nfvv1.Subscription) error {
	if err := h.change(ctx, s, func(*nfvv1.Subscription) *nfvv1.Subscription { return nil }); err != nil {
		return err
	}
	return h.discardOutbox(ctx, s.GetProject(), s.GetId())
}

// change does nothing if the subscription has gone, though a duplicate may have its row.
func (h *Hub) change(ctx context.Context, s *nfvv1.Subscription, edit func(*nfvv1.Subscription) *nfvv1.Subscription) error {
	err := h.subscriptions.Change(ctx, s.GetProject(), s.GetKey(), func(now *nfvv1.Subscription) (*nfvv1.Subscription, error) {
		if now.GetId() != s.GetId() {
			return nil, errNoSubscription
		}
		return edit(now), nil
	})
	if errors.Is(err, errNoSubscription) {
		return nil
	}
	return err
}

func (h *Hub) discardOutbox(ctx context.Context, project, id string) error {
	return h.outboxes.Change(ctx, project, id, func(*nfvv1.Outbox) (*nfvv1.Outbox, error) { return nil, nil })
}
