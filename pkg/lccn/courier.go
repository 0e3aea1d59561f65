package lccn

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/outbound"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/sol013"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// errRejected is a callback's answer about one notification, which a repeat would get too.
var errRejected = errors.New("the callback has rejected it")

// courier empties one subscription's outbox. Every replica has one for it, and the
// one that holds the lease delivers. The pauses are in the outbox, so all keep them.
type courier struct {
	*Hub
	project, id, key string
	// caller keeps its token from one notification to the next.
	caller *outbound.Client
}

// run returns once the outbox is empty.
func (c *courier) run(ctx context.Context) {
	for ctx.Err() == nil {
		box, err := c.outboxes.Get(ctx, c.project, c.id)
		if err == nil && len(box.GetEntries()) == 0 {
			return
		}
		if err == nil {
			pause.For(ctx, c.pauseLeft(box))
			err = c.store.Exclusively(ctx, "notify "+c.id, c.drain)
		}
		if err != nil && ctx.Err() == nil {
			if !errors.Is(err, store.ErrConflict) {
				c.warn("cannot read or record notifications", err)
			}
			pause.For(ctx, c.limits.firstPause)
		}
	}
}

// pauseLeft distrusts a time that is too far off, since another clock may have set it.
func (c *courier) pauseLeft(box *nfvv1.Outbox) time.Duration {
	if left := time.Until(box.GetDue().AsTime()); left <= c.limits.lastPause {
		return left
	}
	return 0
}

// drain delivers until nothing is left or a pause begins.
func (c *courier) drain(ctx context.Context) error {
	for {
		box, err := c.outboxes.Get(ctx, c.project, c.id)
		if err != nil || len(box.GetEntries()) == 0 || c.pauseLeft(box) > 0 {
			return err
		}
		subscription, err := c.subscriptions.Get(ctx, c.project, c.key)
		if err != nil {
			return err
		}
		if subscription.GetId() != c.id {
			return c.discardOutbox(ctx, c.project, c.id)
		}
		if err := c.attempt(ctx, subscription, box.GetEntries()[0]); err != nil {
			return err
		}
	}
}

// attempt tries an entry once, and records the outcome.
func (c *courier) attempt(ctx context.Context, to *nfvv1.Subscription, entry *nfvv1.Outbox_Entry) error {
	if time.Since(entry.GetQueued().AsTime()) > c.limits.age {
		c.warn("dropped a notification", fmt.Errorf("it has waited for more than %v", c.limits.age))
		return c.record(ctx, entry, true)
	}
	var event nfvv1.Event
	if err := c.store.GetMessage(ctx, entry.GetEvent(), &event); err != nil {
		return err
	}
	err := c.post(ctx, to, &event)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errRejected):
		c.warn("dropped a notification", err)
	case err != nil:
		c.warn("cannot deliver a notification, and will try again", err)
		return c.record(ctx, entry, false)
	}
	return c.record(ctx, entry, true)
}

func (c *courier) record(ctx context.Context, entry *nfvv1.Outbox_Entry, done bool) error {
	return c.outboxes.Change(ctx, c.project, c.id, func(box *nfvv1.Outbox) (*nfvv1.Outbox, error) {
		switch {
		case len(box.GetEntries()) == 0:
		case !done:
			wait := min(c.limits.firstPause<<min(box.GetFailures(), 16), c.limits.lastPause)
			box.Failures, box.Due = box.GetFailures()+1, timestamppb.New(time.Now().Add(wait))
		case box.GetEntries()[0].GetEvent() == entry.GetEvent(): // or else it has been crowded out
			box.Entries, box.Failures, box.Due = box.GetEntries()[1:], 0, nil
		}
		return box, nil
	})
}

func (c *courier) post(ctx context.Context, to *nfvv1.Subscription, event *nfvv1.Event) error {
	body, err := json.Marshal(notification(to, event))
	if err != nil {
		return err
	}
	if c.caller == nil {
		c.caller = c.callerOf(to)
	}
	switch status, err := c.call(ctx, c.caller, to, http.MethodPost, body); {
	case err != nil:
		return err
	case status/100 == 2:
		return nil
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		return fmt.Errorf("%w with status %d", errRejected, status)
	default:
		return fmt.Errorf("the callback has answered with status %d", status)
	}
}

func (c *courier) warn(message string, err error) {
	c.log.Warn(message, "project", c.project, "subscription", c.id, "error", err)
}

func (h *Hub) callerOf(s *nfvv1.Subscription) *outbound.Client {
	return h.client.With(outbound.Credentials{User: s.GetUser(), Password: s.GetPassword(), TokenURL: s.GetTokenUrl()})
}

// call returns the status that a callback answers with.
func (h *Hub) call(ctx context.Context, caller *outbound.Client, to *nfvv1.Subscription, method string, body []byte) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, h.limits.call)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, to.GetCallback(), bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Version", sol013.Version(to.GetApi()))
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := caller.Do(request)
	if err != nil {
		return 0, err
	}
	_ = response.Body.Close() // The status says all.
	return response.StatusCode, nil
}
