package store

import (
	"context"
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

// KeepInTouch watches the way to the store until ctx ends, and tells changed whenever
// that is lost or found again. It leaves a server that is cut off from its peers.
func (s *Store) KeepInTouch(ctx context.Context, changed func(inTouch bool)) {
	inTouch := true
	connected, answered, moved := time.Now(), time.Now(), time.Now()
	for ticks := time.Tick(contactInterval); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		if s.conn.IsConnected() {
			connected = time.Now()
			try, cancel := context.WithTimeout(ctx, firstTimeout)
			if s.Sync(try) == nil {
				answered = time.Now()
			} else if min(time.Since(answered), time.Since(moved)) > stayTime {
				moved = time.Now()
				_ = s.conn.ForceReconnect() // It fails only if the connection is closed.
			}
			cancel()
		}
		if now := time.Since(connected) < reconnectTime && time.Since(answered) < electionTime; now != inTouch {
			inTouch = now
			changed(now)
		}
	}
}
