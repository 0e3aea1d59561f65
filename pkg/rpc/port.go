package rpc

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"time"

	middleware "github.com/grpc-ecosystem/go-grpc-middleware/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

const (
	// handoverTime is how long calls get to finish when a port closes.
	handoverTime = 10 * time.Second
	// handshakeTime bounds what a peer that says nothing can hold.
	handshakeTime = 10 * time.Second
)

var errStopping = fault.Newf(fault.ErrUnavailable, "the server is stopping")

// Port is a server on the network, behind TLS. When it stops, it sends its clients
// to its peers.
type Port struct {
	*grpc.Server
	health     *health.Server
	stopping   context.Context
	endStreams context.CancelFunc
}

// NewPort is [NewServer] with TLS.
func NewPort(log *slog.Logger, config *tls.Config, options ...grpc.ServerOption) *Port {
	p := &Port{health: health.NewServer()}
	p.stopping, p.endStreams = context.WithCancel(context.Background())
	p.Server = newServer(log, p.health, append([]grpc.ServerOption{
		grpc.Creds(credentials.NewTLS(config)), grpc.ConnectionTimeout(handshakeTime), grpc.ChainStreamInterceptor(p.untilStopping),
		// TLS has a buffer already, and gRPC's own would cost each idle agent 32 KiB.
		grpc.ReadBufferSize(0),
	}, options...)...)
	return p
}

// Run answers calls until ctx ends. Then it reports itself unhealthy, takes no new
// calls, and lets those under way finish.
func (p *Port) Run(ctx context.Context, listener net.Listener) error {
	served := make(chan error, 1)
	go func() { served <- p.Serve(listener) }()
	select {
	case err := <-served:
		p.Stop()
		return err
	case <-ctx.Done():
	}
	p.health.Shutdown()
	p.endStreams()
	defer time.AfterFunc(handoverTime, p.Stop).Stop()
	p.GracefulStop()
	return nil
}

// untilStopping ends the streams that follow something, which would never finish,
// with the error on which a client calls again.
func (p *Port) untilStopping(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	if !info.IsServerStream {
		return handle(server, stream)
	}
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	defer context.AfterFunc(p.stopping, cancel)()
	err := handle(server, &middleware.WrappedServerStream{ServerStream: stream, WrappedContext: ctx})
	if err != nil && p.stopping.Err() != nil {
		return errStopping
	}
	return err
}
