package lccn

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

func TestReplicasDeliverOnceAndInOrder(t *testing.T) {
	first := newHub(t)
	hubs := []*Hub{first, hubOn(t, first.store), hubOn(t, first.store)}
	var calls atomic.Int32
	flaky := listen(t, first, func(*http.Request, string) int {
		if calls.Add(1)%3 == 0 {
			return http.StatusServiceUnavailable
		}
		return http.StatusNoContent
	})
	for _, h := range hubs {
		must(t, h.Start())
	}
	var ids []string
	for i := range 20 {
		ids = append(ids, strconv.Itoa(i))
		publish(t, hubs[i%3], ids[i], ids[i/2])
	}
	flaky.gets(t, ids...)
}

func TestHungCallbackHoldsUpNoOther(t *testing.T) {
	h := newHub(t)
	h.limits.call = time.Hour
	var hung atomic.Bool
	listen(t, h, func(r *http.Request, _ string) int {
		hung.Store(true)
		<-r.Context().Done()
		return http.StatusBadGateway
	})
	sound := listen(t, h, accept)
	must(t, h.Start())
	publish(t, h, "a")
	eventually(t, "a call to hang", hung.Load)
	publish(t, h, "b", "c")
	sound.gets(t, "a", "b", "c")
}

func TestRestartInMidDelivery(t *testing.T) {
	dir := t.TempDir()
	s, shut := openStore(t, dir)
	h := hubOn(t, s)
	var hung atomic.Bool
	c := listen(t, h, func(r *http.Request, id string) int {
		if id == "b" && !hung.Swap(true) {
			<-r.Context().Done()
			return http.StatusBadGateway
		}
		return http.StatusNoContent
	})
	must(t, h.Start())
	publish(t, h, "a", "b", "c")
	eventually(t, "a call to hang", hung.Load)
	h.Close()
	shut()

	s, _ = openStore(t, dir)
	h = hubOn(t, s)
	must(t, h.Start())
	publish(t, h, "a", "d")
	c.gets(t, "a", "b", "c", "d")
}

func TestPausesGrowToTheirLimit(t *testing.T) {
	h := newHub(t)
	h.limits.firstPause, h.limits.lastPause = time.Hour, 4*time.Hour
	down := listen(t, h, func(*http.Request, string) int { return http.StatusNotFound })
	publish(t, h, "a")
	c := &courier{Hub: h, project: "p", id: down.GetId(), key: down.GetKey()}
	for _, hours := range []time.Duration{1, 2, 4, 4} {
		must(t, c.drain(t.Context()))
		must(t, h.outboxes.Change(t.Context(), "p", c.id, func(box *nfvv1.Outbox) (*nfvv1.Outbox, error) {
			if left := c.pauseLeft(box).Round(time.Hour); left != hours*time.Hour || len(box.GetEntries()) != 1 {
				t.Errorf("the pause is %v, want %d hours: %v", left, hours, box)
			}
			box.Due = nil
			return box, nil
		}))
	}
}

func TestWhatIsDropped(t *testing.T) {
	h := newHub(t)
	h.limits.waiting = 4
	c := listen(t, h, func(_ *http.Request, id string) int {
		if id == "rejected" {
			return http.StatusBadRequest
		}
		return http.StatusNoContent
	})
	publish(t, h, "crowded out", "old", "a", "rejected", "b")
	must(t, h.outboxes.Change(t.Context(), "p", c.GetId(), func(box *nfvv1.Outbox) (*nfvv1.Outbox, error) {
		box.Entries[0].Queued.Seconds -= int64(h.limits.age.Seconds()) + 1
		return box, nil
	}))
	must(t, h.Start())
	c.gets(t, "a", "b")
}

func TestOtherProjectsAreNotTold(t *testing.T) {
	h := newHub(t)
	c := listen(t, h, accept)
	foreign := event("foreign")
	foreign.Instance.Project = "q"
	must(t, h.Publish(t.Context(), foreign))
	publish(t, h, "own")
	must(t, h.Start())
	c.gets(t, "own")
}

func TestDeletedSubscriptionIsNotTold(t *testing.T) {
	h := newHub(t)
	c := listen(t, h, func(*http.Request, string) int {
		t.Error("a deleted subscription was told")
		return http.StatusNoContent
	})
	publish(t, h, "a")
	must(t, h.unsubscribe(t.Context(), "p", c.GetId()))
	// As by a replica that listed the subscriptions just before.
	must(t, h.enqueue(t.Context(), c.Subscription, "b", ""))
	must(t, h.Start())
	eventually(t, "the outbox to go", func() bool {
		boxes, err := h.outboxes.List(t.Context(), "")
		return err == nil && len(boxes) == 0
	})
}
