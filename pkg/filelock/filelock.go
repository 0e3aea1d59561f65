// Package filelock lets one process at a time have something. The kernel lets go
// of a lock however its holder ends.
package filelock

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// ErrHeld means that another has the lock.
var ErrHeld = errors.New("another process holds the lock")

// Lock is a file that is locked.
type Lock struct{ file *os.File }

// Try locks a file, which it makes if need be, and does not wait.
func Try(path string) (*Lock, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return &Lock{file}, nil
	}
	file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = ErrHeld
	}
	return nil, fmt.Errorf("lock %s: %w", path, err)
}

// Close gives up the lock.
func (l *Lock) Close() error {
	// Closing alone would leave the lock with a child that is between fork and exec.
	return errors.Join(syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN), l.file.Close())
}
