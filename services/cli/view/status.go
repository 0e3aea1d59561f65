package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/explain"
	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func runTone(state modelv1.RunState) tone {
	switch state {
	case modelv1.RunState_RUN_STATE_RUNNING:
		return busy
	case modelv1.RunState_RUN_STATE_SUCCEEDED:
		return good
	case modelv1.RunState_RUN_STATE_FAILED:
		return bad
	default:
		return caution
	}
}

// tally counts a run's operations.
func tally(summary *modelv1.Summary) string {
	text := fmt.Sprintf("%d of %s done", summary.GetDone(), Count(int(summary.GetTotal()), "operation"))
	if summary.GetRunning() > 0 {
		text += fmt.Sprintf(", %d running", summary.GetRunning())
	}
	if summary.GetFailed() > 0 {
		text += fmt.Sprintf(", %d failed", summary.GetFailed())
	}
	return text
}

// RunName names a run by its workflow or operation.
func RunName(summary *modelv1.Summary) string {
	return cmp.Or(printable.Line(summary.GetWorkflowName()), export.Name(summary.GetWorkflow()))
}

// Summary prints one line on how a deployment's latest run stands.
func (s *Screen) Summary(summary *modelv1.Summary) {
	s.printf("%s: %s %s, %s\n", s.paint(strong, printable.Line(summary.GetName().GetName())),
		RunName(summary), s.paint(runTone(summary.GetState()), export.Name(summary.GetState())), tally(summary))
}

// List prints a table of deployments.
func (s *Screen) List(deployments []*modelv1.Summary) {
	rows := [][]cell{heading("NAME", "WORKFLOW", "STATE", "DONE", "UPDATED")}
	for _, d := range deployments {
		rows = append(rows, []cell{
			{plain, d.GetName().GetName()},
			{plain, RunName(d)},
			{runTone(d.GetState()), export.Name(d.GetState())},
			{plain, fmt.Sprintf("%d/%d", d.GetDone(), d.GetTotal())},
			{plain, ago(d.GetUpdated())},
		})
	}
	s.table(rows)
}

// Status prints a deployment's nodes, its operations and its failures.
func (s *Screen) Status(status *modelv1.Status) {
	s.Summary(status.GetSummary())
	if len(status.GetNodes()) > 0 {
		rows := [][]cell{heading("NODE", "STATE", "TYPE")}
		for _, node := range status.GetNodes() {
			rows = append(rows, []cell{{plain, node.GetId()}, {plain, cmp.Or(node.GetCustomState(), export.Name(node.GetState()))}, {plain, node.GetType()}})
		}
		s.printf("\n")
		s.table(rows)
	}
	if len(status.GetSteps()) > 0 {
		rows := [][]cell{heading("OPERATION", "STATE", "WHERE", "SINCE", "DETAIL")}
		for _, step := range status.GetSteps() {
			rows = append(rows, []cell{
				{plain, step.GetId()},
				{stepTone(step.GetState()), export.Name(step.GetState())},
				{plain, explain.Where(step.GetPlacement())},
				{plain, ago(step.GetSince())},
				{plain, detail(step, status.GetSummary())},
			})
		}
		s.printf("\n")
		s.table(rows)
	}
	s.errands(status.GetErrands())
	s.Failures(status.GetSteps())
}

// detail says what a step waits for, or how it ended.
func detail(step *modelv1.StepStatus, summary *modelv1.Summary) string {
	calls := address.QueueOf(step.GetPlacement().GetQueue()) == address.Providers
	switch state := step.GetState(); {
	case state == waiting && len(step.GetWaitsFor()) > 0:
		return "waits for " + enumerate(step.GetWaitsFor())
	case (state == waiting || state == ready) && summary.GetState() != modelv1.RunState_RUN_STATE_RUNNING:
		return "waits for a resume"
	case state == ready && calls:
		return "waits for its turn to call the provider" + failedBefore(step)
	case state == running && calls:
		return attempt(step) + ", by the orchestrator"
	case state == waiting || state == ready:
		if step.GetPlacement().GetRule() == modelv1.PlacementRule_PLACEMENT_RULE_BINDING {
			return "waits for the orchestrator to choose a target"
		}
		return "waits for a free agent of " + address.QueueOf(step.GetPlacement().GetQueue()).String() + failedBefore(step)
	case state == running:
		return fmt.Sprintf("%s, by agent %s", attempt(step), step.GetAgent())
	case step.GetPlacement().GetRule() == modelv1.PlacementRule_PLACEMENT_RULE_CONDITION:
	case state == succeeded && step.GetCause() == "":
		return "took " + took(step) + retryNote(step)
	}
	return briefCause(step) + retryNote(step)
}

// failedBefore ends a row about a step that is ready to be retried.
func failedBefore(step *modelv1.StepStatus) string {
	if step.GetCause() == "" {
		return ""
	}
	return fmt.Sprintf("; %s failed: %s", attempt(step), briefCause(step))
}

// Outputs prints a deployment's outputs by name.
func (s *Screen) Outputs(outputs map[string]*modelv1.Value, indent string) {
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		text := value.String(outputs[name])
		if value.IsNull(outputs[name]) {
			text = "(not set)"
			if outputs[name].GetSensitive() {
				text = "(sensitive)"
			}
		}
		s.printf("%s%s %s\n", indent, s.paint(strong, printable.Line(name)+":"),
			strings.ReplaceAll(printable.Text(strings.TrimSuffix(text, "\n")), "\n", "\n  "+indent))
	}
}
