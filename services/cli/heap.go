package cli

import (
	"runtime"
	"runtime/debug"
)

// firstCollection is the heap size, in Go's least of 4 MiB, at which garbage is
// first collected. A small template never gets there.
const firstCollection = 8

// collectLate puts the first collection off, and leaves the later ones as they were.
func collectLate() {
	usual := debug.SetGCPercent(100 * firstCollection)
	runtime.AddCleanup(new([64]byte), func(percent int) {
		// A server has chosen for itself by now.
		if chosen := debug.SetGCPercent(percent); chosen != 100*firstCollection {
			debug.SetGCPercent(chosen)
		}
	}, usual)
}
