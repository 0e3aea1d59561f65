package embedded

import (
	"context"
	"errors"
	"fmt"
	"net"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/unixsocket"
)

// Connect reaches the services of a home, which it creates if need be. The Host
// is not nil if this process now runs them. While another command is starting or
// stopping them, the error is fault.ErrUnavailable.
//
// A guest's connection is to one host only, and never redials: the caller has
// to learn that the host has changed, since that interrupts every run.
//
// A follower is a guest that never finishes, so its host leaves without it.
func Connect(ctx context.Context, home Home, follower bool, parsed *Parsed) (*grpc.ClientConn, *Host, error) {
	if err := home.create(); err != nil {
		return nil, nil, fmt.Errorf("create the home: %w", err)
	}
	lock, err := home.tryLock()
	if err != nil {
		return nil, nil, err
	}
	if lock != nil {
		host, err := startHost(ctx, home, lock, parsed)
		if err != nil {
			return nil, nil, fmt.Errorf("open %s: %w", home, err)
		}
		return host.conn, host, nil
	}
	path := home.socket()
	if follower {
		path = home.followerSocket()
	}
	socket, err := unixsocket.Dial(path)
	if err != nil {
		return nil, nil, fault.Newf(fault.ErrUnavailable, "another command holds %s and does not answer: %w", home, err)
	}
	unused := make(chan net.Conn, 1)
	unused <- socket
	close(unused)
	conn, err := dial(func(context.Context) (net.Conn, error) {
		if socket, ok := <-unused; ok {
			return socket, nil
		}
		return nil, errors.New("the command that served this one has gone")
	})
	if err != nil {
		return nil, nil, errors.Join(err, socket.Close())
	}
	conn.Connect()
	return conn, nil, nil
}

func dial(open func(context.Context) (net.Conn, error)) (*grpc.ClientConn, error) {
	return rpc.Dial("passthrough:///embedded", grpc.WithIdleTimeout(0),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return open(ctx) }))
}
