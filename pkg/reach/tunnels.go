package reach

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/remote"
	"github.com/tutti-tosca/tutti/pkg/store"
)

const (
	// linger is how long a tunnel outlasts the last want of it. Owners repeat theirs every second.
	linger = 15 * time.Second
	// readInterval is the least time between two looks for new routes.
	readInterval = time.Second
	// maxFailures is how often in a row a new tunnel may fail before its step does.
	maxFailures = 3
	// maxNotices is how many notices wait for a reader. The log has them all.
	maxNotices = 16
)

var errNoRoute = errors.New("the machine has been removed")

// Tunnels lead from machines that are reached over SSH to one replica, for as long as it has work for them.
type Tunnels struct {
	config  Config
	routes  store.Table[*fleetv1.Route]
	readmit func(context.Context, *fleetv1.Route) error
	notices chan string
	ctx     context.Context
	cancel  context.CancelFunc
	// curious wakes the reader of routes.
	curious chan struct{}

	mu sync.Mutex
	// known are the hosts that have, or once had, a tunnel. Asked are others that are wanted.
	known, asked map[address.Agent]bool
	open         map[address.Agent]*tunnel
}

type tunnel struct {
	stop   context.CancelFunc
	expiry *time.Timer
	done   chan struct{}
	// The lock of the Tunnels guards the rest. The failures are those since it was last up.
	failures  []error
	connected bool
}

func newTunnels(config Config, readmit func(context.Context, *fleetv1.Route) error) *Tunnels {
	t := &Tunnels{
		config: config, routes: store.TableOf[*fleetv1.Route](config.Store, "route"), readmit: readmit,
		notices: make(chan string, maxNotices), curious: make(chan struct{}, 1),
		known: map[address.Agent]bool{}, asked: map[address.Agent]bool{}, open: map[address.Agent]*tunnel{},
	}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	go t.read()
	return t
}

// Close waits for nothing, so that no machine can hold up a command's end.
func (t *Tunnels) Close() { t.cancel() }

// Notices receives a sentence for each machine that a run waits for, and that cannot be reached.
func (t *Tunnels) Notices() <-chan string { return t.notices }

// Remember records how a host is logged in to, in the place of any earlier way.
func (t *Tunnels) Remember(ctx context.Context, host address.Agent, target remote.Target) error {
	t.shut(host)
	return t.routes.Change(ctx, host.Project, host.Name, func(*fleetv1.Route) (*fleetv1.Route, error) {
		return &fleetv1.Route{Project: host.Project, Host: host.Name, Login: &fleetv1.Login{
			User: target.User, Address: target.Host, Port: int32(target.Port), PrivateKey: target.Key, Password: target.Password, HostKey: target.HostKey,
		}}, nil
	})
}

// Forget closes a host's tunnel for good.
func (t *Tunnels) Forget(ctx context.Context, host address.Agent) error {
	err := t.routes.Change(ctx, host.Project, host.Name, func(*fleetv1.Route) (*fleetv1.Route, error) { return nil, nil })
	t.shut(host)
	return err
}

// Want keeps a host's tunnel open for a while, if it has one. It does not block.
func (t *Tunnels) Want(host address.Agent) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.known[host] {
		t.keep(host)
		return
	}
	t.asked[host] = true
	select {
	case t.curious <- struct{}{}:
	default:
	}
}

// Connected wants a host's tunnel, and reports whether its agent has come through. An error says that it will not.
func (t *Tunnels) Connected(host address.Agent) (bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	opened := t.keep(host)
	if len(opened.failures) == maxFailures {
		return false, opened.failures[maxFailures-1]
	}
	return opened.connected, nil
}

// read learns of new routes. One reading serves all the hosts that were asked for, most of which have none.
func (t *Tunnels) read() {
	for position := uint64(0); ; {
		select {
		case <-t.curious:
		case <-t.ctx.Done():
			return
		}
		var err error
		if position, err = t.routes.Since(t.ctx, position, t.learn); err != nil && t.ctx.Err() == nil {
			t.config.Log.Warn("cannot read which hosts have tunnels", "error", err)
		}
		t.mu.Lock()
		for host := range t.asked {
			if t.known[host] {
				t.keep(host)
			}
		}
		clear(t.asked)
		t.mu.Unlock()
		pause.For(t.ctx, readInterval) // the select sees the end
	}
}

func (t *Tunnels) learn(route *fleetv1.Route) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if route.GetLogin().GetAddress() != "" {
		t.known[address.Agent{Project: route.GetProject(), Name: route.GetHost()}] = true
	}
}

// keep opens a tunnel, or puts off its end. It needs the lock.
func (t *Tunnels) keep(host address.Agent) *tunnel {
	if opened := t.open[host]; opened != nil {
		opened.expiry.Reset(linger)
		return opened
	}
	ctx, stop := context.WithCancel(t.ctx)
	opened := &tunnel{stop: stop, expiry: time.AfterFunc(linger, stop), done: make(chan struct{})}
	t.known[host], t.open[host] = true, opened
	go func() {
		defer close(opened.done)
		t.run(ctx, host, opened)
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.open, host)
	}()
	return opened
}

func (t *Tunnels) run(ctx context.Context, host address.Agent, opened *tunnel) {
	machine := host.Name
	remote.Tunnel{
		Locate: func(ctx context.Context) (remote.Target, error) {
			target, err := t.locate(ctx, host)
			if errors.Is(err, errNoRoute) {
				opened.stop()
			} else if err == nil {
				machine = target.String()
			}
			return target, err
		},
		Prepare: install.Agent{Guest: host.Name}.PrepareDoor,
		Dial: t.config.Door(ctx, host, func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			opened.connected = true
		}),
		Changed: func(err error) { t.note(opened, machine, err) },
	}.Run(ctx)
}

// locate reads the store for each connection, as another replica may have replaced the machine.
func (t *Tunnels) locate(ctx context.Context, host address.Agent) (remote.Target, error) {
	route, err := t.routes.Get(ctx, host.Project, host.Name)
	switch {
	case err != nil:
	case route.GetLogin().GetAddress() == "":
		err = errNoRoute
	case route.GetOpening() != nil:
		err = t.readmit(ctx, route)
	}
	return targetOf(route.GetLogin()), err
}

func (t *Tunnels) note(opened *tunnel, machine string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case err == nil:
		opened.failures = nil
	case len(opened.failures) < maxFailures:
		opened.failures = append(opened.failures, err)
		t.config.Log.Warn("a tunnel is down", "machine", machine, "error", err)
		if len(opened.failures) == maxFailures && len(t.notices) < cap(t.notices) {
			t.notices <- fmt.Sprintf("Waiting for %s, and trying again: %v", machine, err)
		}
	}
}

// shut returns once a tunnel has let go of its machine.
func (t *Tunnels) shut(host address.Agent) {
	t.mu.Lock()
	opened := t.open[host]
	t.mu.Unlock()
	if opened != nil {
		opened.stop()
		<-opened.done
	}
}
