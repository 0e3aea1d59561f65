package embedded

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/remote"
	"github.com/tutti-tosca/tutti/pkg/runner/compute"
	"github.com/tutti-tosca/tutti/pkg/seal"
	"github.com/tutti-tosca/tutti/pkg/unixsocket"
)

const (
	// targetFile, beside a door, says how its machine is reached. It is sealed, as it may hold a credential.
	targetFile = "target"
	// maxFailures is how often in a row a new tunnel may fail before its step does.
	maxFailures = 3
	// maxNotices is how many notices wait for a reader. The log has them all.
	maxNotices = 16
)

// tunnels lead from machines that are reached over SSH to their doors. They are the
// compute.Reception of a home.
type tunnels struct {
	doors *doors
	key   *seal.Key
	// notices tell the user why a run stands still.
	notices chan string

	mu     sync.Mutex
	open   map[string]*tunnel
	closed bool
}

type tunnel struct {
	stop context.CancelFunc
	done chan struct{}
	// failures are those since it was last up. The tunnels' lock guards them.
	failures []error
}

func (h *Host) startTunnels(context.Context) error {
	key, err := seal.Load(h.home.KeyFile())
	if err != nil {
		return err
	}
	h.tunnels = &tunnels{doors: h.doors, key: key, notices: make(chan string, maxNotices), open: map[string]*tunnel{}}
	h.onStop(h.tunnels.close)
	return h.tunnels.watch()
}

// Notices receives a sentence for each machine that a run waits for, and that cannot be reached.
func (h *Host) Notices() <-chan string { return h.tunnels.notices }

// watch has each tunnel of earlier commands opened once there is work for its
// host, so that a command which only reads dials nobody.
func (t *tunnels) watch() error {
	entries, err := os.ReadDir(t.doors.folder)
	for _, entry := range entries {
		host := entry.Name()
		if _, err := os.Stat(t.file(host)); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := t.doors.service.OnWork(host, func() {
			if _, err := t.ensure(host); err != nil {
				t.doors.log.Error("cannot open a tunnel", "host", host, "error", err)
			}
		}); err != nil {
			return err
		}
	}
	return err
}

func (t *tunnels) file(host string) string { return filepath.Join(t.doors.folder, host, targetFile) }

func (t *tunnels) Invite(_ context.Context, guest compute.Guest) (install.Agent, error) {
	t.shut(guest.Host) // that of an earlier attempt
	agent := install.Agent{Guest: guest.Host, Owner: guest.Host}
	if _, _, err := t.doors.Open(guest.Host); err != nil {
		return agent, err
	}
	encoded, err := json.Marshal(guest.Target)
	if err == nil {
		err = writeSynced(t.file(guest.Host), t.key.Seal(encoded, guest.Host))
	}
	return agent, err
}

// writeSynced needs no rename: a step that is cut short writes the file again.
func writeSynced(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_SYNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (t *tunnels) Connected(_ context.Context, guest compute.Guest) (bool, error) {
	failures, err := t.ensure(guest.Host)
	if err != nil {
		return false, err
	}
	if len(failures) >= maxFailures {
		return false, failures[len(failures)-1]
	}
	_, connected, err := t.doors.Open(guest.Host)
	select {
	case <-connected:
		return true, nil
	default:
		return false, err
	}
}

func (t *tunnels) Dismiss(_ context.Context, guest compute.Guest) error {
	// Without its file, nothing opens the tunnel again.
	err := t.doors.Remove(guest.Host)
	t.shut(guest.Host)
	return err
}

// ensure opens a host's tunnel unless it is open, and returns how it has been failing.
func (t *tunnels) ensure(host string) (failures []error, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if opened := t.open[host]; opened != nil {
		return opened.failures, nil
	}
	if t.closed {
		return nil, net.ErrClosed
	}
	target, err := t.read(host)
	if err != nil {
		return nil, fmt.Errorf("read how the host is reached: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	opened := &tunnel{stop: stop, done: make(chan struct{})}
	t.open[host] = opened
	go func() {
		defer close(opened.done)
		remote.Tunnel{
			Target:  target,
			Prepare: install.Agent{Guest: host}.PrepareDoor,
			Dial: func(context.Context) (net.Conn, error) {
				return unixsocket.Dial(filepath.Join(t.doors.folder, host, doorSocket))
			},
			Changed: func(err error) { t.note(opened, target, err) },
		}.Run(ctx)
	}()
	return nil, nil
}

func (t *tunnels) read(host string) (target remote.Target, err error) {
	content, err := os.ReadFile(t.file(host))
	if err == nil {
		content, err = t.key.Open(content, host)
	}
	if err == nil {
		err = json.Unmarshal(content, &target)
	}
	return target, err
}

func (t *tunnels) note(opened *tunnel, target remote.Target, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case err == nil:
		opened.failures = nil
	case len(opened.failures) < maxFailures:
		opened.failures = append(opened.failures, err)
		t.doors.log.Warn("a tunnel is down", "machine", target.String(), "error", err)
		if len(opened.failures) == maxFailures && len(t.notices) < cap(t.notices) {
			t.notices <- fmt.Sprintf("Waiting for %s, and trying again: %v", target, err)
		}
	}
}

// shut returns once a tunnel has let go of its machine.
func (t *tunnels) shut(host string) {
	t.mu.Lock()
	opened := t.open[host]
	delete(t.open, host)
	t.mu.Unlock()
	if opened != nil {
		opened.stop()
		<-opened.done
	}
}

// close waits for nothing, so that no machine can hold up a command's end.
func (t *tunnels) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	for _, opened := range t.open {
		opened.stop()
	}
}
