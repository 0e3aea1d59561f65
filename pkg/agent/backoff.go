package agent

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"time"
)

const (
	minPause = 50 * time.Millisecond
	maxPause = 3 * time.Second
)

// backoff spaces out attempts. Its jitter keeps agents that lost the same
// orchestrator from all coming back at once.
type backoff struct{ limit time.Duration }

// wait reports false if ctx ends first.
func (b *backoff) wait(ctx context.Context) bool {
	b.limit = min(max(2*b.limit, minPause), maxPause)
	return sleep(ctx, b.limit/2+rand.N(b.limit/2))
}

// level makes a warning of only the first failure in a row.
func (b *backoff) level() slog.Level {
	if b.limit == 0 {
		return slog.LevelWarn
	}
	return slog.LevelDebug
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
