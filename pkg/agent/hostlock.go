package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tutti-tosca/tutti/pkg/pause"
)

// lockInterval is how often a lock that another agent holds is tried.
const lockInterval = 50 * time.Millisecond

// lockHost waits until no other agent on this machine runs a host's task. It tries
// at least once, even if ctx has ended.
func (a *Agent) lockHost(ctx context.Context, t *task) error {
	if a.config.HostLock == "" || t.entry.GetQueue().GetHost() == "" {
		return nil
	}
	file, err := os.OpenFile(a.config.HostLock, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	for err = tryLock(file); errors.Is(err, unix.EWOULDBLOCK) && pause.For(ctx, lockInterval); {
		err = tryLock(file)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("lock %s: %w", file.Name(), err), file.Close())
	}
	t.hostLock = file
	return nil
}

func tryLock(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

// relockHost takes the turn back for a script that has outlived its agent, unless another has taken it.
func (a *Agent) relockHost(t *task) {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	_ = a.lockHost(now, t) // the script runs either way
}

func (t *task) unlockHost() {
	if t.hostLock != nil {
		// Closing alone would leave the lock with a child that is between fork and exec.
		_ = unix.Flock(int(t.hostLock.Fd()), unix.LOCK_UN)
		t.hostLock.Close()
	}
}
