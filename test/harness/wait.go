package harness

import (
	"testing"
	"time"
)

const (
	// patience only turns a hang into a failure, so it suits a loaded machine.
	patience     = time.Minute
	pollInterval = 20 * time.Millisecond
)

// Eventually waits until a condition holds, and ends the test if it never does.
func Eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	if !poll(holds) {
		tb.Fatalf("gave up waiting for %s", what)
	}
}

func poll(holds func() bool) bool {
	deadline := time.Now().Add(patience)
	for !holds() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pollInterval)
	}
	return true
}
