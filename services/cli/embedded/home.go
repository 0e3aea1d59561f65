// Package embedded runs all of Tutti's services inside a command, with their
// state in a home folder and no network port.
//
// The first command to lock a home is its host: it starts the services, and
// serves other commands, its guests, over a Unix socket until they finish. When
// a host goes away, whichever guest gets the lock next takes its place.
package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tutti-tosca/tutti/pkg/filelock"
)

// Home is the absolute path of the folder that holds the embedded state.
type Home string

// FindHome returns TUTTI_HOME, or else tutti under the XDG state folder.
func FindHome() (Home, error) {
	if home := os.Getenv("TUTTI_HOME"); home != "" {
		absolute, err := filepath.Abs(home)
		return Home(absolute), err
	}
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return Home(filepath.Join(state, "tutti")), nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("set TUTTI_HOME to a folder for Tutti's state: %w", err)
	}
	return Home(filepath.Join(user, ".local", "state", "tutti")), nil
}

func (h Home) runDir() string   { return filepath.Join(string(h), "run") }
func (h Home) storeDir() string { return filepath.Join(string(h), "store") }
func (h Home) agentDir() string { return filepath.Join(string(h), "agent") }
func (h Home) hostsDir() string { return filepath.Join(string(h), "hosts") }
func (h Home) logFile() string  { return filepath.Join(string(h), "tutti.log") }
func (h Home) socket() string   { return filepath.Join(h.runDir(), "socket") }

// followerSocket is for the guests that a host does not wait for.
func (h Home) followerSocket() string { return filepath.Join(h.runDir(), "follow") }

// KeyFile is where the key is that seals the home's store.
func (h Home) KeyFile() string { return filepath.Join(string(h), "store.key") }

// Unused reports that nothing has ever been stored in this home.
func (h Home) Unused() bool {
	_, err := os.Stat(h.storeDir())
	return errors.Is(err, fs.ErrNotExist)
}

// create makes each part private in itself, because a folder that the user made
// keeps its mode.
func (h Home) create() error {
	for _, dir := range []string{h.runDir(), h.storeDir(), h.agentDir(), h.hostsDir(), h.originsDir()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	return nil
}

// tryLock returns nil if another process holds the lock.
func (h Home) tryLock() (*filelock.Lock, error) {
	lock, err := filelock.Try(filepath.Join(h.runDir(), "lock"))
	if errors.Is(err, filelock.ErrHeld) {
		return nil, nil
	}
	return lock, err
}
