package orchestrator

import (
	"context"
	"net"
	"net/http"
	"net/netip"

	middleware "github.com/grpc-ecosystem/go-grpc-middleware/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/test/bufconn"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/rpc"
)

// originHeader carries an HTTP client's address over the loopback. No other port reads it.
const originHeader = "tutti-origin"

// originKey is that address's key in the context of an HTTP request.
type originKey struct{}

var errNotReady = fault.Newf(fault.ErrUnavailable, "the server is not ready; try again, or try another replica")

// loopback returns a connection to the public API for the handlers of the HTTPS port.
// A call passes the guard like any other, so it needs "authorization" in its metadata.
// One whose context comes from an HTTP request is recorded with that client's address.
func (s *server) loopback() *grpc.ClientConn { return s.loopbackConn }

// dialLoopback comes before the HTTPS port opens. Calls are refused while the server is not ready.
func (s *server) dialLoopback(context.Context) (err error) {
	s.loopbackPipe = bufconn.Listen(doorBuffer)
	s.loopbackConn, err = rpc.Dial("passthrough:///loopback",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return s.loopbackPipe.DialContext(ctx) }),
		grpc.WithChainUnaryInterceptor(s.callLoopback), grpc.WithChainStreamInterceptor(s.streamLoopback))
	if err == nil {
		s.onStop(func() { s.loopbackConn.Close() })
	}
	return err
}

func (s *server) callLoopback(ctx context.Context, method string, request, response any, conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	if !s.serving() {
		return errNotReady
	}
	return invoke(withOrigin(ctx), method, request, response, conn, options...)
}

func (s *server) streamLoopback(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string,
	open grpc.Streamer, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	if !s.serving() {
		return nil, errNotReady
	}
	return open(withOrigin(ctx), desc, conn, method, options...)
}

func (s *server) serveLoopback(ctx context.Context) error {
	options := append(s.config.Telemetry.ServerOptions(), grpc.Creds(insecure.NewCredentials()),
		grpc.ChainUnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
			return handle(fromOrigin(ctx), request)
		}),
		grpc.ChainStreamInterceptor(func(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
			return handle(server, &middleware.WrappedServerStream{ServerStream: stream, WrappedContext: fromOrigin(stream.Context())})
		}))
	port := rpc.NewPort(s.config.Log, nil, append(options, s.service.Guard()...)...)
	s.service.registerPublic(port.Server)
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := port.Run(ctx, s.loopbackPipe); err != nil {
			s.config.Log.Error("the API stopped answering on the HTTPS port", "error", err)
		}
	}()
	s.onStop(func() {
		cancel()
		<-stopped
	})
	return nil
}

// notingOrigin puts the client's address into each request's context.
func notingOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), originKey{}, r.RemoteAddr)))
	})
}

func withOrigin(ctx context.Context) context.Context {
	origin, _ := ctx.Value(originKey{}).(string)
	return metadata.AppendToOutgoingContext(ctx, originHeader, origin)
}

// fromOrigin makes the HTTP client the call's peer.
func fromOrigin(ctx context.Context) context.Context {
	values := metadata.ValueFromIncomingContext(ctx, originHeader)
	if len(values) != 1 {
		return ctx
	}
	origin, err := netip.ParseAddrPort(values[0])
	if err != nil {
		return ctx
	}
	return peer.NewContext(ctx, &peer.Peer{Addr: net.TCPAddrFromAddrPort(origin)})
}
