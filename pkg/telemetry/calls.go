package telemetry

import (
	"context"
	"strings"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/otel/propagation"
	"google.golang.org/grpc"
	"google.golang.org/grpc/stats"

	"github.com/tutti-tosca/tutti/pkg/rpc"
)

// ServerOptions count and trace the calls that a server takes. They go before any
// that refuse calls, so that refusals are counted.
func (t *Telemetry) ServerOptions() []grpc.ServerOption {
	options := rpc.WithCodes(t.calls.UnaryServerInterceptor(), t.calls.StreamServerInterceptor())
	if t.tracing != nil {
		options = append(options, grpc.StatsHandler(otelgrpc.NewServerHandler(t.traceOptions()...)))
	}
	return options
}

// Counting counts the calls that a screen refuses, which reach no interceptor. Each counts as unary.
func (t *Telemetry) Counting(screen rpc.Screen) rpc.Screen {
	count := t.calls.UnaryServerInterceptor()
	return func(ctx context.Context, fullMethod string) (bool, error) {
		known, err := screen(ctx, fullMethod)
		if err != nil {
			refuse := func(context.Context, any) (any, error) { return nil, rpc.ToStatus(err).Err() }
			_, _ = count(ctx, nil, &grpc.UnaryServerInfo{FullMethod: fullMethod}, refuse)
		}
		return known, err
	}
}

// DialOptions carry traces on to another service.
func (t *Telemetry) DialOptions() []grpc.DialOption {
	if t.tracing == nil {
		return nil
	}
	return []grpc.DialOption{grpc.WithStatsHandler(otelgrpc.NewClientHandler(t.traceOptions()...))}
}

func (t *Telemetry) traceOptions() []otelgrpc.Option {
	return []otelgrpc.Option{
		otelgrpc.WithTracerProvider(t.tracing), otelgrpc.WithPropagators(propagation.TraceContext{}),
		// Health checks and agents' calls would drown the rest. An agent's work shows as its step's span.
		otelgrpc.WithFilter(func(call *stats.RPCTagInfo) bool {
			return strings.HasPrefix(call.FullMethodName, "/tutti.") && !strings.HasPrefix(call.FullMethodName, "/tutti.agent.")
		}),
	}
}
