package pause_test

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti-tosca/tutti/pkg/pause"
)

func TestWaitsGrowToTheirLimitAndStartAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backoff := pause.Backoff{Least: time.Second, Most: 5 * time.Second}
		for range 2 {
			for _, limit := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 5 * time.Second, 5 * time.Second} {
				first, began := backoff.Level() == slog.LevelWarn, time.Now()
				if !backoff.Wait(t.Context()) || time.Since(began) < limit/2 || time.Since(began) > limit || first != (limit == time.Second) {
					t.Errorf("waited %v of at most %v; it was the first: %t", time.Since(began), limit, first)
				}
			}
			backoff.Reset()
		}
	})
}

func TestAWaitEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if began := time.Now(); pause.For(ctx, time.Hour) || time.Since(began) != time.Second || pause.For(ctx, 0) {
			t.Error("a wait outlasted its context")
		}
	})
}
