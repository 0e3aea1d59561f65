package rpc

import (
	"context"
	"crypto/tls"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
)

// silence is how long a server may send nothing, not even its pulse, before a
// client turns to another.
const silence = 5 * time.Second

// WithTLS secures a connection, and drops it when the server falls silent, as one
// that is paused or cut off does.
func WithTLS(config *tls.Config) grpc.DialOption {
	return grpc.WithTransportCredentials(watchful{credentials.NewTLS(config)})
}

// watchful works beneath TLS. A dialer could do the same, but would turn off
// gRPC's support for proxies.
type watchful struct {
	credentials.TransportCredentials
}

func (w watchful) ClientHandshake(ctx context.Context, authority string, conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return w.TransportCredentials.ClientHandshake(ctx, authority, watchedConn{conn})
}

func (w watchful) Clone() credentials.TransportCredentials {
	return watchful{w.TransportCredentials.Clone()}
}

type watchedConn struct{ net.Conn }

func (c watchedConn) Read(data []byte) (int, error) {
	// A timer serves also for a tunnel, which has no deadlines.
	defer time.AfterFunc(silence, func() { c.Close() }).Stop()
	return c.Conn.Read(data)
}
