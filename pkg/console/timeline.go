package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/logline"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

// Bounds on the lists beside the chart.
const (
	maxFailedSteps = 20
	maxTailLines   = 12
	maxListedSteps = 200
)

// timelinePage is a deployment's latest run.
type timelinePage struct {
	Failed   excerpt[failedStep]
	Waiting  excerpt[waitingStep]
	Critical excerpt[criticalStep]
	Chart    timelineChart
}

type failedStep struct {
	Step, State, Host, Place, Cause, Tail string
	Attempt                               uint32
}

type waitingStep struct {
	Step, Host string
	// For has the steps that hold it up. If there are none, Reason says what does.
	For    []string
	Reason string
	Since  *timestamppb.Timestamp
}

type criticalStep struct{ Step, State, Host, Start, Took string }

func loadTimeline(v *visit) (any, error) {
	described, err := v.describe(&orchestratorv1.DescribeRequest{Name: v.Name, WithoutModel: true})
	return timelineOf(described.GetPlan(), described.GetStatus(), v.URL.Query(), time.Now()), err
}

// timelineOf keeps the critical path whole, whatever the query seeks.
func timelineOf(plan *modelv1.Plan, status *modelv1.Status, query url.Values, now time.Time) timelinePage {
	stretches := stretchesOf(status.GetSteps(), now)
	path := criticalPath(plan, stretches)
	var critical []criticalStep
	for _, s := range path {
		critical = append(critical, criticalStep{
			Step: s.step.GetId(), State: export.Name(s.step.GetState()), Host: laneName(s.step.GetPlacement()),
			Start: roughly(s.start.Sub(stretches[0].start)), Took: roughly(s.end.Sub(s.start)),
		})
	}
	sought, busyWith := searchOf(query), busyHosts(status.GetSteps())
	var failed []failedStep
	var ready, waiting []waitingStep
	for _, step := range status.GetSteps() {
		switch {
		case !sought.findsStep(step):
		case hasFailed(step):
			failed = append(failed, failedStepOf(step))
		case step.GetState() == modelv1.StepState_STEP_STATE_READY:
			ready = append(ready, waitingStepOf(step, status.GetSummary().GetState(), busyWith))
		case isPending(step):
			waiting = append(waiting, waitingStepOf(step, status.GetSummary().GetState(), busyWith))
		}
	}
	return timelinePage{
		Chart: chartOf(stretches, path, query), Failed: excerptOf(failed, maxFailedSteps), Critical: excerptOf(critical, maxListedSteps),
		// Those that wait for no other step come first, as the rest wait for them.
		Waiting: excerptOf(slices.Concat(ready, waiting), maxListedSteps),
	}
}

func (s search) findsStep(step *modelv1.StepStatus) bool {
	return s.finds(step.GetId(), laneName(step.GetPlacement()))
}

// busyHosts returns the step that each host is running.
func busyHosts(steps []*modelv1.StepStatus) map[string]string {
	busyWith := map[string]string{}
	for _, step := range steps {
		if step.GetState() == modelv1.StepState_STEP_STATE_RUNNING && step.GetPlacement().GetQueue().GetPool() == "" {
			busyWith[laneName(step.GetPlacement())] = step.GetId()
		}
	}
	return busyWith
}

func failedStepOf(step *modelv1.StepStatus) failedStep {
	tail := strings.Split(strings.TrimRight(step.GetTail(), "\r\n"), "\n")
	tail = tail[max(0, len(tail)-maxTailLines):]
	for i, line := range tail {
		tail[i] = logline.Plain(line)
	}
	failed := failedStep{
		Step: step.GetId(), State: export.Name(step.GetState()), Host: laneName(step.GetPlacement()), Attempt: step.GetAttempt(),
		Cause: printable.Text(cmp.Or(step.GetCause(), "No cause was recorded.")), Tail: strings.Join(tail, "\n"),
	}
	if at := step.GetRange(); at.GetFile() != "" {
		failed.Place = printable.Line(fmt.Sprintf("%s:%d", at.GetFile(), at.GetLine()))
	}
	return failed
}

// waitingStepOf is given the step that each host is busy with.
func waitingStepOf(step *modelv1.StepStatus, run modelv1.RunState, busyWith map[string]string) waitingStep {
	w := waitingStep{Step: step.GetId(), Host: laneName(step.GetPlacement()), For: step.GetWaitsFor(), Since: step.GetSince()}
	switch {
	case len(w.For) > 0:
	case run != modelv1.RunState_RUN_STATE_RUNNING:
		w.Reason = "the run to be resumed"
	case step.GetCause() != "":
		cause, _, _ := strings.Cut(step.GetCause(), "\n")
		w.Reason = "another attempt, after: " + printable.Line(cause)
	case step.GetPlacement().GetQueue() == nil:
		w.Reason = "the orchestrator"
	case busyWith[w.Host] != "":
		w.Reason = "its host, which is running " + printable.Line(busyWith[w.Host])
	default:
		w.Reason = "an agent to take it"
	}
	return w
}
