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

// changeGarbage is how much more garbage may gather while a change is worked out.
const changeGarbage = 96 << 20

// collectSeldom lets the heap grow further between collections, until the function that it
// returns is called. A change holds two models, and nearly all that it allocates is still in use
// at the end. The ballast is never touched, so it takes no memory itself.
func collectSeldom() (usual func()) {
	ballast := make([]byte, changeGarbage)
	return func() {
		runtime.KeepAlive(ballast)
		ballast = nil
	}
}
