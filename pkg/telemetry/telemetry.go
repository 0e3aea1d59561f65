// Package telemetry gives a server process its Prometheus metrics, its
// OpenTelemetry traces and its profiles. Nothing in it is global.
package telemetry

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"os"
	"time"

	grpcmetrics "github.com/grpc-ecosystem/go-grpc-middleware/providers/prometheus"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// flushTime is how long the last spans may hold up a process that is stopping.
const flushTime = 3 * time.Second

// Telemetry is that of one process.
type Telemetry struct {
	registry *prometheus.Registry
	calls    *grpcmetrics.ServerMetrics
	// tracing is nil unless there is a collector.
	tracing *sdktrace.TracerProvider
	log     *slog.Logger
}

// Start begins to measure. It traces only if OpenTelemetry's variables name a
// collector: the exporter's own default would send spans to whoever has a local port.
func Start(ctx context.Context, service string, log *slog.Logger) (*Telemetry, error) {
	t := &Telemetry{
		registry: prometheus.NewRegistry(), log: log,
		calls: grpcmetrics.NewServerMetrics(grpcmetrics.WithServerHandlingTimeHistogram()),
	}
	t.registry.MustRegister(t.calls, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	if os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT") == "" && os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") == "" {
		return t, nil
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, err
	}
	about, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", service)), resource.WithHost(), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	t.tracing = sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(about))
	return t, nil
}

// Close sends the spans that are left.
func (t *Telemetry) Close() {
	if t.tracing == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushTime)
	defer cancel()
	if err := t.tracing.Shutdown(ctx); err != nil {
		t.log.Warn("cannot send the last spans", "error", err)
	}
}

// Gauge adds a metric that is read whenever it is asked for.
func (t *Telemetry) Gauge(name, help string, read func() int) {
	t.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) }))
}

// Metrics serves the metrics to Prometheus.
func (t *Telemetry) Metrics() http.Handler {
	return promhttp.HandlerFor(t.registry, promhttp.HandlerOpts{})
}

// ProfilesPath is where [Profiles] must be mounted.
const ProfilesPath = "/debug/pprof/"

// Profiles serves what `go tool pprof` reads.
func Profiles() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc(ProfilesPath, pprof.Index)
	mux.HandleFunc(ProfilesPath+"profile", pprof.Profile)
	mux.HandleFunc(ProfilesPath+"trace", pprof.Trace)
	return mux
}
