// Package lccn keeps subscriptions to lifecycle change notifications (SOL003 5.4.18
// to 5.4.20), and delivers those: at least once, and in order for each subscription.
package lccn

import (
	"context"
	"log/slog"
	"sync"
	"time"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/outbound"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// limits are those of docs/limits.md.
type limits struct {
	// subscriptions is for each project, and waiting for each subscription.
	subscriptions, waiting int
	age, call              time.Duration
	// The pause after a failure doubles from firstPause to lastPause.
	firstPause, lastPause time.Duration
}

// Hub is a vnfm.Notifier. Each replica has one, and they share the store.
type Hub struct {
	store         *store.Store
	subscriptions store.Table[*nfvv1.Subscription]
	outboxes      store.Table[*nfvv1.Outbox]
	client        *outbound.Client
	log           *slog.Logger
	limits        limits

	stop    context.CancelFunc
	running sync.WaitGroup

	mu sync.Mutex
	// couriers has each subscription that has one, and whether its outbox has
	// been written since the courier last looked.
	couriers map[string]bool
}

// New returns a hub whose callbacks are those that the client may call.
func New(s *store.Store, client *outbound.Client, log *slog.Logger) *Hub {
	return &Hub{
		store:         s,
		subscriptions: store.TableOf[*nfvv1.Subscription](s, "vnf-subscription"),
		outboxes:      store.TableOf[*nfvv1.Outbox](s, "vnf-outbox"),
		client:        client,
		log:           log,
		limits: limits{
			subscriptions: 10_000, waiting: 1000, age: 24 * time.Hour, call: 30 * time.Second,
			firstPause: time.Second, lastPause: time.Minute,
		},
		stop:     func() {},
		couriers: map[string]bool{},
	}
}

// Start delivers what is waiting and what comes, until Close.
func (h *Hub) Start() error {
	written, stopListening, err := h.store.Notify(h.outboxes.Subjects())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	h.stop = cancel
	h.running.Go(func() {
		defer stopListening()
		for position := uint64(0); ; {
			// After an error, the next signal goes on from where this got to.
			position, _ = h.outboxes.Since(ctx, position, func(box *nfvv1.Outbox) { h.dispatch(ctx, box) })
			select {
			case <-written:
			case <-ctx.Done():
				return
			}
		}
	})
	return nil
}

// Close breaks off deliveries, which another replica or the next start repeats.
func (h *Hub) Close() {
	h.stop()
	h.running.Wait()
}

// dispatch gives an outbox a courier of its own, so that no callback waits for another.
func (h *Hub) dispatch(ctx context.Context, box *nfvv1.Outbox) {
	if len(box.GetEntries()) == 0 {
		return
	}
	id := box.GetSubscription()
	h.mu.Lock()
	defer h.mu.Unlock()
	_, busy := h.couriers[id]
	if h.couriers[id] = busy; busy {
		return
	}
	c := &courier{Hub: h, project: box.GetProject(), id: id, key: box.GetKey()}
	h.running.Go(func() {
		c.run(ctx)
		for !h.dismiss(id) {
			c.run(ctx)
		}
	})
}

// dismiss lets a courier go, unless it may have missed something.
func (h *Hub) dismiss(id string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.couriers[id] {
		h.couriers[id] = false
		return false
	}
	delete(h.couriers, id)
	return true
}
