package site

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// Lock makes the folder if need be, and keeps other servers out of it until the
// file is closed or the process ends.
func (f Folder) Lock() (*os.File, error) {
	if err := os.MkdirAll(f.path("run"), 0o700); err != nil {
		return nil, err
	}
	// An embedded home has the same layout and lock, so the two never share a store.
	lock, err := os.OpenFile(f.path("run", "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return lock, nil
	}
	lock.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("another process is using %s: stop it, or give another --data", f)
	}
	return nil, fmt.Errorf("lock %s: %w", lock.Name(), err)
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
