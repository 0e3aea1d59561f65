package store

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	contactInterval = 500 * time.Millisecond
	// reconnectTime is how long it may take to move to another server.
	reconnectTime = 2 * time.Second
	// stayTime is how long a server may fail to reach a majority before another is tried.
	stayTime = 4 * time.Second
	// electionTime is how long there may be no leader without anything being wrong here.
	electionTime = 15 * time.Second
)

// contact counts the intervals since the connection was last seen to be up, and since
// a majority last answered. A clock would also count the time for which the process was paused.
type contact struct{ unconnected, unanswered atomic.Int64 }

// KeepInTouch watches the way to the store until ctx ends, and tells changed whenever
// that is lost or found again. It leaves a server that is cut off from its peers.
func (s *Store) KeepInTouch(ctx context.Context, changed func(inTouch bool)) {
	var c contact
	// nats.go holds its lock while it dials, so any call to it can hang for seconds just when NATS is lost.
	go s.probe(ctx, &c)
	for inTouch, ticks := true, time.Tick(contactInterval); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		unconnected, unanswered := c.unconnected.Add(1), c.unanswered.Add(1)
		if now := unconnected <= int64(reconnectTime/contactInterval) && unanswered <= int64(electionTime/contactInterval); now != inTouch {
			inTouch = now
			changed(now)
		}
	}
}

func (s *Store) probe(ctx context.Context, c *contact) {
	for settled, ticks := time.Now(), time.Tick(contactInterval); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		if !s.conn.IsConnected() {
			continue
		}
		c.unconnected.Store(0)
		try, cancel := context.WithTimeout(ctx, firstTimeout)
		if s.Sync(try) == nil {
			settled = time.Now()
			c.unanswered.Store(0)
		} else if time.Since(settled) > stayTime {
			settled = time.Now()
			_ = s.conn.ForceReconnect() // It fails only if the connection is closed.
		}
		cancel()
	}
}
