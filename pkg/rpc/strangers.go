package rpc

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
)

const (
	// strangerBytes is all that a connection may send until its peer is known.
	strangerBytes = 256 << 10
	// strangerCalls is how many calls it may have under way until then.
	strangerCalls = 16
	// maxCalls is that number afterwards. A client holds further calls back.
	maxCalls = 1024
	// maxHeaderSize bounds a call's headers, once they are unpacked.
	maxHeaderSize = 16 << 10
)

var errTalkative = errors.New("the peer has sent too much without saying who it is")

// Screen judges a call by its headers and its peer. It reports that the caller is
// known, or refuses the call, or does neither if the method is for anyone.
type Screen func(ctx context.Context, fullMethod string) (known bool, err error)

// NewPublicPort returns a port that anyone can reach. gRPC reads a unary
// call's whole message before any interceptor runs, so a connection gets only a small
// allowance until screen has known its peer. Screen is not asked again after that.
func NewPublicPort(log *slog.Logger, config *tls.Config, screen Screen, options ...grpc.ServerOption) *Port {
	var port *Port
	// Services are registered later.
	methods := sync.OnceValue(func() map[string]bool { return methodsOf(port.Server) })
	served := Screen(func(ctx context.Context, fullMethod string) (bool, error) {
		if !methods()[fullMethod] {
			return false, nil // gRPC refuses it unread.
		}
		return screen(ctx, fullMethod)
	})
	port = NewPort(log, config, append([]grpc.ServerOption{
		grpc.Creds(rationing{credentials.NewTLS(config)}), grpc.InTapHandle(served.tap),
		grpc.MaxConcurrentStreams(maxCalls), grpc.MaxHeaderListSize(maxHeaderSize),
		grpc.RPCDecompressor(noGzip{}), //nolint:staticcheck // Its successor is global, and cannot spare one server.
	}, options...)...)
	return port
}

func methodsOf(server *grpc.Server) map[string]bool {
	methods := map[string]bool{}
	for service, info := range server.GetServiceInfo() {
		for _, method := range info.Methods {
			methods["/"+service+"/"+method.Name] = true
		}
	}
	return methods
}

// tap runs in the goroutine that reads the connection, so none of a call's message is read until it returns.
func (screen Screen) tap(ctx context.Context, info *tap.Info) (context.Context, error) {
	conn := rationedIn(ctx)
	switch {
	case conn == nil:
		return ctx, status.Error(codes.Internal, "the connection has no allowance")
	case conn.known.Load():
		return ctx, nil
	}
	// The connection stands still meanwhile, and its client would soon give it up.
	brief, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	known, err := screen(metadata.NewIncomingContext(brief, info.Header), info.FullMethodName)
	switch {
	case err != nil && brief.Err() != nil && ctx.Err() == nil:
		return ctx, status.Error(codes.Unavailable, "the server cannot check who calls just now")
	case err != nil:
		return ctx, ToStatus(err).Err()
	case known:
		conn.known.Store(true)
	case conn.calls.Load() >= strangerCalls:
		return ctx, status.Errorf(codes.ResourceExhausted, "a connection has at most %d calls at once until it shows a token or a certificate", strangerCalls)
	default:
		conn.calls.Add(1)
		context.AfterFunc(ctx, func() { conn.calls.Add(-1) })
	}
	return ctx, nil
}

// rationing works above TLS.
type rationing struct {
	credentials.TransportCredentials
}

func (r rationing) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := r.TransportCredentials.ServerHandshake(raw)
	if err != nil {
		return nil, nil, err
	}
	return &rationedConn{Conn: conn, left: strangerBytes}, info, nil
}

func (r rationing) Clone() credentials.TransportCredentials {
	return rationing{r.TransportCredentials.Clone()}
}

type rationedConn struct {
	net.Conn
	known atomic.Bool
	calls atomic.Int32
	// left belongs to the goroutine that reads.
	left int
}

func (c *rationedConn) Read(data []byte) (int, error) {
	if c.known.Load() {
		return c.Conn.Read(data)
	}
	if c.left == 0 {
		return 0, errTalkative
	}
	n, err := c.Conn.Read(data[:min(len(data), c.left)])
	c.left -= n
	return n, err
}

// LocalAddr leads back to the connection, of which gRPC shows a call only the addresses.
func (c *rationedConn) LocalAddr() net.Addr { return rationedAddr{c.Conn.LocalAddr(), c} }

type rationedAddr struct {
	net.Addr
	conn *rationedConn
}

func rationedIn(ctx context.Context) *rationedConn {
	from, ok := peer.FromContext(ctx)
	if !ok {
		return nil
	}
	local, _ := from.LocalAddr.(rationedAddr)
	return local.conn
}

// noGzip shadows the decompressor that the exporter of traces registers for the whole
// process, with which an allowance would unpack to a thousand times its size.
type noGzip struct{}

func (noGzip) Type() string { return "gzip" }

func (noGzip) Do(io.Reader) ([]byte, error) {
	return nil, errors.New("the server takes no compressed messages")
}
