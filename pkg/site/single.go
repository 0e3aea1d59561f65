package site

import (
	"errors"
	"fmt"
	"os"

	"github.com/tutti-tosca/tutti/pkg/filelock"
)

// Lock makes the folder if need be, and keeps other servers out of it until the
// lock is closed or the process ends.
func (f Folder) Lock() (*filelock.Lock, error) {
	if err := os.MkdirAll(f.path("run"), 0o700); err != nil {
		return nil, err
	}
	// An embedded home has the same layout and lock, so the two never share a store.
	lock, err := filelock.Try(f.path("run", "lock"))
	if errors.Is(err, filelock.ErrHeld) {
		err = fmt.Errorf("another process is using %s: stop it, or give another --data", f)
	}
	return lock, err
}

// InitSingle prepares the folder of a single server, and reports whether it was new.
func (f Folder) InitSingle() (fresh bool, err error) {
	if !missing(f.StoreDir()) {
		return false, nil
	}
	if _, err := f.found(); err != nil {
		return false, err
	}
	// The store comes last, so a first start that is cut short is done again.
	return true, os.Mkdir(f.StoreDir(), 0o700)
}
