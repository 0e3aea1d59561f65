// Package pause has the waits between attempts, which end with their context.
package pause

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"time"
)

// For waits so long, and reports false if ctx has ended.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Backoff spaces attempts ever further apart. Its jitter keeps those that lost
// the same server from all coming back at once.
type Backoff struct {
	// Least and Most bound the longest that one wait may be. The shortest is half of that.
	Least, Most time.Duration

	limit time.Duration
}

// Wait reports false if ctx has ended.
func (b *Backoff) Wait(ctx context.Context) bool {
	b.limit = min(max(2*b.limit, b.Least), b.Most)
	return For(ctx, b.limit/2+rand.N(b.limit/2))
}

// Reset makes the next wait the first again.
func (b *Backoff) Reset() { b.limit = 0 }

// Level makes a warning of only the first failure in a row.
func (b *Backoff) Level() slog.Level {
	if b.limit == 0 {
		return slog.LevelWarn
	}
	return slog.LevelDebug
}
