package remote

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"time"
)

const (
	minPause = 250 * time.Millisecond
	maxPause = 10 * time.Second
)

// Tunnel gives a machine a Unix socket that leads to this process, for a machine
// that can be reached but cannot reach back.
type Tunnel struct {
	Target Target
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
	for pause := minPause; ; pause = min(2*pause, maxPause) {
		began := time.Now()
		err := t.serve(ctx)
		if ctx.Err() != nil {
			return
		}
		t.Changed(err)
		if time.Since(began) > maxPause {
			pause = minPause
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return
		}
	}
}

func (t Tunnel) serve(ctx context.Context) error {
	client, err := Dial(ctx, t.Target)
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
		return fmt.Errorf("%s will not forward a socket; its sshd needs AllowStreamLocalForwarding and AllowTcpForwarding: %w", t.Target, err)
	}
	t.Changed(nil)
	for {
		far, err := listener.Accept()
		if err != nil {
			return fmt.Errorf("the connection to %s broke: %w", t.Target, err)
		}
		go t.carry(ctx, far)
	}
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
