// Package rpc sets up gRPC servers and clients the same way for every service.
package rpc

import (
	"context"
	"log/slog"
	"net"
	"runtime/debug"
	"time"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/logging"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"
)

const (
	// MaxMessageSize bounds a template or model on the wire. Files go in chunks.
	MaxMessageSize = 1 << 30
	// pingInterval is how often a client checks on a silent server: gRPC allows no less.
	pingInterval = 10 * time.Second
	// pulse is how often a server pings an idle client, which thus knows that it lives.
	pulse = 2 * time.Second
	// drainTime is how long calls get to finish when a server stops.
	drainTime = 2 * time.Second
)

// NewServer returns a server with logging, panic recovery, error codes, a
// health check and reflection. Interceptors among the options run within those.
func NewServer(log *slog.Logger, options ...grpc.ServerOption) *grpc.Server {
	return newServer(log, health.NewServer(), options...)
}

func newServer(log *slog.Logger, checks *health.Server, options ...grpc.ServerOption) *grpc.Server {
	logger := logging.LoggerFunc(func(ctx context.Context, level logging.Level, message string, fields ...any) {
		log.Log(ctx, slog.Level(level), message, fields...)
	})
	logOptions := []logging.Option{logging.WithLogOnEvents(logging.FinishCall), logging.WithLevels(logLevel)}
	onPanic := recovery.WithRecoveryHandler(func(cause any) error {
		log.Error("panic", "cause", cause, "stack", string(debug.Stack()))
		return status.Errorf(codes.Internal, "internal error: %v", cause)
	})
	server := grpc.NewServer(append([]grpc.ServerOption{
		grpc.ChainUnaryInterceptor(
			logging.UnaryServerInterceptor(logger, logOptions...), encodeUnary, recovery.UnaryServerInterceptor(onPanic)),
		grpc.ChainStreamInterceptor(
			logging.StreamServerInterceptor(logger, logOptions...), encodeStream, recovery.StreamServerInterceptor(onPanic)),
		grpc.MaxRecvMsgSize(MaxMessageSize),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pulse}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingInterval / 2}),
	}, options...)...)
	grpc_health_v1.RegisterHealthServer(server, checks)
	reflection.Register(server)
	return server
}

// logLevel keeps the callers' own mistakes out of an operator's way.
func logLevel(code codes.Code) logging.Level {
	switch code {
	case codes.Unknown, codes.Internal, codes.DataLoss:
		return logging.LevelError
	case codes.Unavailable, codes.ResourceExhausted:
		return logging.LevelWarn
	default:
		return logging.LevelDebug
	}
}

// Serve answers calls until ctx ends, then gives them a moment to finish.
func Serve(ctx context.Context, server *grpc.Server, listener net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	defer time.AfterFunc(drainTime, server.Stop).Stop()
	server.GracefulStop()
	return nil
}
