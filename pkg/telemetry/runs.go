package telemetry

import (
	"context"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/tutti-tosca/tutti/pkg/address"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const traceHeader = "traceparent"

// Parent returns the span of a request in the W3C's form, or "". It is stored with
// the run that the request begins, so that any later owner adds to the same trace.
func Parent(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[traceHeader]
}

// Runs measures the work of the deployments that a replica owns. Its metrics have
// no label that users choose, so their number is fixed.
type Runs struct {
	tracer              trace.Tracer
	runs, steps         *prometheus.CounterVec
	stepTime, writeTime prometheus.Histogram
}

// Runs adds the metrics of runs. It is called once.
func (t *Telemetry) Runs() *Runs {
	add := promauto.With(t.registry)
	r := &Runs{
		tracer: noop.Tracer{},
		runs: add.NewCounterVec(prometheus.CounterOpts{
			Name: "tutti_runs_total", Help: "Runs that have stopped. One that is resumed is counted again.",
		}, []string{"workflow", "state"}),
		steps: add.NewCounterVec(prometheus.CounterOpts{Name: "tutti_steps_total", Help: "Attempts at operations that have ended."}, []string{"state"}),
		stepTime: add.NewHistogram(prometheus.HistogramOpts{
			Name: "tutti_step_duration_seconds", Help: "Time from a step's claim to its result.", Buckets: prometheus.ExponentialBuckets(0.01, 4, 10),
		}),
		writeTime: add.NewHistogram(prometheus.HistogramOpts{
			Name: "tutti_append_duration_seconds", Help: "Time that the store took to append to a log.", Buckets: prometheus.ExponentialBuckets(0.00025, 3, 10),
		}),
	}
	if t.tracing != nil {
		r.tracer = t.tracing.Tracer("github.com/tutti-tosca/tutti")
	}
	return r
}

// Appended takes the time of one write to a deployment's log.
func (r *Runs) Appended(took time.Duration) { r.writeTime.Observe(took.Seconds()) }

// RunStopped counts a run that has nothing more to do.
func (r *Runs) RunStopped(summary *modelv1.Summary) {
	r.runs.WithLabelValues(label(summary.GetWorkflow().String()), label(summary.GetState().String())).Inc()
}

// StepEnded counts a step, and gives it a span under parent. The span holds no
// value and no output.
func (r *Runs) StepEnded(parent string, summary *modelv1.Summary, step *modelv1.StepStatus) {
	started, ended := step.GetStarted().AsTime(), step.GetSince().AsTime()
	state := label(step.GetState().String())
	r.steps.WithLabelValues(state).Inc()
	r.stepTime.Observe(ended.Sub(started).Seconds())

	ctx := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{traceHeader: parent})
	_, span := r.tracer.Start(ctx, step.GetId(), trace.WithTimestamp(started), trace.WithAttributes(
		attribute.String("tutti.project", summary.GetName().GetProject()),
		attribute.String("tutti.deployment", summary.GetName().GetName()),
		attribute.String("tutti.queue", address.QueueOf(step.GetPlacement().GetQueue()).String()),
		attribute.String("tutti.agent", step.GetAgent()),
		attribute.Int("tutti.attempt", int(step.GetAttempt())),
	))
	if step.GetState() != modelv1.StepState_STEP_STATE_SUCCEEDED {
		span.SetStatus(codes.Error, state)
	}
	span.End(trace.WithTimestamp(ended))
}

// label gives "failed" for RUN_STATE_FAILED.
func label(constant string) string {
	return strings.ToLower(constant[strings.LastIndexByte(constant, '_')+1:])
}
