package agent

import (
	"context"
	"errors"
	"time"

	"github.com/tutti-tosca/tutti/pkg/filelock"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

// lockInterval is how often a lock that another agent holds is tried.
const lockInterval = 50 * time.Millisecond

// lockHost waits until no other agent on this machine runs a host's task. It tries
// at least once, even if ctx has ended.
func (a *Agent) lockHost(ctx context.Context, t *task) (err error) {
	if a.config.HostLock == "" || t.entry.GetQueue().GetHost() == "" {
		return nil
	}
	for {
		t.hostLock, err = filelock.Try(a.config.HostLock)
		if !errors.Is(err, filelock.ErrHeld) || !pause.For(ctx, lockInterval) {
			return err
		}
	}
}

// relockHost takes the turn back for a script that has outlived its agent, unless another has taken it.
func (a *Agent) relockHost(t *task) {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	_ = a.lockHost(now, t) // the script runs either way
}

func (t *task) unlockHost() {
	if t.hostLock != nil {
		t.hostLock.Close()
	}
}
