package remote

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/tutti-tosca/tutti/pkg/pause"
)

const (
	minPause = 250 * time.Millisecond
	maxPause = 10 * time.Second
	// maxUnused is well above the time that an agent leaves between its calls.
	maxUnused = 20 * time.Second
)

// Tunnel gives a machine a Unix socket that leads to this process, for a machine
// that can be reached but cannot reach back.
type Tunnel struct {
	// Locate says, for each new connection, where the machine is.
	Locate func(context.Context) (Target, error)
	// Prepare runs on each new connection. It returns a path on the machine, with
	// nothing at it, in a folder to which the user can write.
	Prepare func(context.Context, *Client) (socket string, err error)
	// Dial opens the near end, for each connection to the socket.
	Dial func(context.Context) (net.Conn, error)
	// Changed is told why the tunnel is down, or nil when it has come up.
	Changed func(error)
}

// Run keeps the tunnel open, and connects again whenever it breaks, until ctx ends.
func (t Tunnel) Run(ctx context.Context) {
	for backoff := (&pause.Backoff{Least: minPause, Most: maxPause}); ctx.Err() == nil; backoff.Wait(ctx) {
		began := time.Now()
		err := t.serve(ctx)
		if ctx.Err() != nil {
			return
		}
		t.Changed(err)
		if time.Since(began) > maxPause {
			backoff.Reset()
		}
	}
}

func (t Tunnel) serve(ctx context.Context) error {
	target, err := t.Locate(ctx)
	if err != nil {
		return err
	}
	client, err := Dial(ctx, target)
	if err != nil {
		return err
	}
	defer client.Close()
	defer context.AfterFunc(ctx, client.Close)()
	socket, err := t.Prepare(ctx, client)
	if err != nil {
		return err
	}
	listener, err := client.ssh.ListenUnix(socket)
	if err != nil {
		return fmt.Errorf("%s will not forward a socket; its sshd needs AllowStreamLocalForwarding and AllowTcpForwarding: %w", target, err)
	}
	t.Changed(nil)
	var carried atomic.Int32
	watching, stop := context.WithCancel(ctx)
	defer stop()
	go closeUnused(watching, client, &carried)
	for {
		far, err := listener.Accept()
		if err != nil {
			return fmt.Errorf("the connection to %s broke: %w", target, err)
		}
		carried.Add(1)
		go func() {
			defer carried.Add(-1)
			t.carry(ctx, far)
		}()
	}
}

// closeUnused has a tunnel that carries nothing made again. Its socket may have
// been replaced by that of another process, which has left since.
func closeUnused(ctx context.Context, client *Client, carried *atomic.Int32) {
	for used := time.Now(); time.Since(used) < maxUnused; {
		if !pause.For(ctx, time.Second) {
			return
		}
		if carried.Load() > 0 {
			used = time.Now()
		}
	}
	client.Close()
}

// carry copies both ways until either end closes.
func (t Tunnel) carry(ctx context.Context, far net.Conn) {
	defer far.Close()
	near, err := t.Dial(ctx)
	if err != nil {
		return
	}
	go func() {
		defer near.Close()
		_, _ = io.Copy(near, far)
	}()
	_, _ = io.Copy(far, near)
}
