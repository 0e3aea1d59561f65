package console

import (
	"cmp"
	"fmt"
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
	// Its plan and status are of one moment, as the header's status may not be.
	described, err := v.Orchestrator.Describe(v.Context(), &orchestratorv1.DescribeRequest{Name: v.Name})
	return timelineOf(described.GetPlan(), described.GetStatus(), time.Now()), err
}

func timelineOf(plan *modelv1.Plan, status *modelv1.Status, now time.Time) timelinePage {
	stretches := stretchesOf(status.GetSteps(), now)
	path := criticalPath(plan, stretches)
	busyWith := map[string]string{}
	var failed, waiting []*modelv1.StepStatus
	for _, step := range status.GetSteps() {
		switch state := step.GetState(); {
		case isPending(step):
			waiting = append(waiting, step)
		case state == modelv1.StepState_STEP_STATE_FAILED, state == modelv1.StepState_STEP_STATE_UNKNOWN:
			failed = append(failed, step)
		case state == modelv1.StepState_STEP_STATE_RUNNING && step.GetPlacement().GetQueue().GetPool() == "":
			busyWith[laneName(step.GetPlacement())] = step.GetId()
		}
	}
	// Those that wait for no other step come first, as the rest wait for them.
	slices.SortStableFunc(waiting, func(a, b *modelv1.StepStatus) int { return cmp.Compare(b.GetState(), a.GetState()) })
	return timelinePage{
		Chart:  chartOf(stretches, path),
		Failed: excerptOf(failed, maxFailedSteps, failedStepOf),
		Waiting: excerptOf(waiting, maxListedSteps, func(step *modelv1.StepStatus) waitingStep {
			return waitingStepOf(step, status.GetSummary().GetState(), busyWith)
		}),
		Critical: excerptOf(path, maxListedSteps, func(s *stretch) criticalStep {
			return criticalStep{
				Step: s.step.GetId(), State: export.Name(s.step.GetState()), Host: laneName(s.step.GetPlacement()),
				Start: roughly(s.start.Sub(stretches[0].start)), Took: roughly(s.end.Sub(s.start)),
			}
		}),
	}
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
