package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/explain"
	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/logline"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

// Short names for the states of a step.
const (
	waiting   = modelv1.StepState_STEP_STATE_WAITING
	ready     = modelv1.StepState_STEP_STATE_READY
	running   = modelv1.StepState_STEP_STATE_RUNNING
	succeeded = modelv1.StepState_STEP_STATE_SUCCEEDED
	failed    = modelv1.StepState_STEP_STATE_FAILED
	cancelled = modelv1.StepState_STEP_STATE_CANCELLED
	unknown   = modelv1.StepState_STEP_STATE_UNKNOWN
	skipped   = modelv1.StepState_STEP_STATE_SKIPPED
	handled   = modelv1.StepState_STEP_STATE_HANDLED
)

// Bounds on what is shown of a run in which much has gone wrong.
const (
	maxFailures  = 10
	maxTailLines = 20
)

func stepTone(state modelv1.StepState) tone {
	switch state {
	case running:
		return busy
	case succeeded:
		return good
	case failed:
		return bad
	case cancelled, unknown, skipped, handled:
		return caution
	default:
		return faint
	}
}

// briefCause is the first line of a cause, for a row. The report of the failure has the rest.
func briefCause(step *modelv1.StepStatus) string {
	first, _, _ := strings.Cut(step.GetCause(), "\n")
	return first
}

// attempt says which attempt a step is at, and how many its retries allow.
func attempt(step *modelv1.StepStatus) string {
	if step.GetLastAttempt() == 0 {
		return fmt.Sprintf("attempt %d", step.GetAttempt())
	}
	return fmt.Sprintf("attempt %d of %d", step.GetAttempt(), step.GetLastAttempt())
}

// retryNote ends a row about a step that has been tried more than once under its retries.
func retryNote(step *modelv1.StepStatus) string {
	if step.GetAttempt() < 2 || step.GetLastAttempt() == 0 {
		return ""
	}
	return ", " + attempt(step)
}

// took is how long the latest attempt of a step that has ended ran.
func took(step *modelv1.StepStatus) string {
	if step.GetElapsed() == nil {
		return ""
	}
	return span(step.GetElapsed().AsDuration())
}

// Warnings tells of the steps that succeeded, but not quite as the template says.
func (s *Screen) Warnings(steps []*modelv1.StepStatus) {
	count := 0
	for _, step := range steps {
		if step.GetState() != succeeded && step.GetState() != handled || step.GetCause() == "" {
			continue
		}
		if count++; count <= maxFailures {
			s.printf("%s: %s %s\n", s.renderer().Place(step.GetRange()), s.paint(caution, "warning:"),
				printable.Line(step.GetId()+" "+step.GetCause()))
		}
	}
	if count > maxFailures {
		s.printf("... and %d more warnings.\n", count-maxFailures)
	}
}

// Failures explains the steps that failed or whose end is unknown.
func (s *Screen) Failures(steps []*modelv1.StepStatus) {
	count := 0
	for _, step := range steps {
		if step.GetState() != failed && step.GetState() != unknown {
			continue
		}
		if count++; count <= maxFailures {
			s.failure(step)
		}
	}
	if count > maxFailures {
		s.printf("\n... and %d more.\n", count-maxFailures)
	}
}

func (s *Screen) failure(step *modelv1.StepStatus) {
	verdict := "failed"
	if step.GetState() == unknown {
		verdict = "has an " + export.Name(unknown) + " outcome"
	}
	s.printf("\n%s\n", s.paint(bad, printable.Line(step.GetId())+" "+verdict))
	fact := func(name, text string) {
		if text != "" {
			s.printf("  %s %s\n", s.paint(faint, fmt.Sprintf("%-10s", name+":")), text)
		}
	}
	operation := step.GetOperation()
	if step.GetRelationship() != "" {
		operation += " of " + step.GetRelationship()
	}
	fact("node", printable.Line(step.GetNode()))
	fact("operation", printable.Line(operation))
	fact("host", printable.Line(explain.Where(step.GetPlacement())))
	fact("tried", strings.TrimPrefix(retryNote(step), ", "))
	fact("template", s.renderer().Place(step.GetRange()))
	for line := range strings.Lines(s.renderer().Excerpt(step.GetRange(), step.GetSourceLine(), diag.RoleError)) {
		s.printf("  %s", line)
	}
	fact("cause", strings.ReplaceAll(printable.Text(cmp.Or(step.GetCause(), "not recorded")), "\n", "\n    "))
	if strings.TrimSpace(step.GetTail()) == "" {
		return
	}
	s.printf("  %s\n", s.paint(faint, "last output:"))
	lines := strings.Split(strings.TrimRight(step.GetTail(), "\r\n"), "\n")
	for _, line := range lines[max(0, len(lines)-maxTailLines):] {
		s.printf("    %s\n", logline.Plain(line))
	}
}

// Advice is a command that the user might run next.
type Advice struct{ Command, Purpose string }

// Advise prints ways to go on.
func (s *Screen) Advise(advice ...Advice) {
	rows := make([][]cell, len(advice))
	for i, a := range advice {
		rows[i] = []cell{{}, {strong, a.Command}, {faint, "# " + a.Purpose}}
	}
	s.printf("\nNext:\n")
	s.table(rows)
}
