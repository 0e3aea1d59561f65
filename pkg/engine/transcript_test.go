package engine_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/address"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Each archive's comment is a list of commands, which transcript.run defines.
// The deployment is recovered from a snapshot after every one.
func TestTranscripts(t *testing.T) {
	golden.Run(t, "testdata/*.txtar", func(t *testing.T, input *txtar.Archive) string {
		t.Helper()
		tr := &transcript{world: newWorld(t, edition(input.Files, "v1")), archive: input.Files, tasks: map[string]*modelv1.Task{}}
		for line := range strings.Lines(string(input.Comment)) {
			if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
				fmt.Fprintf(tr, "> %s", line)
				if err := tr.run(words[0], words[1:]); err != nil {
					fmt.Fprintf(tr, "refused: %v\n", err)
				}
				tr.crash()
			}
		}
		return tr.String()
	})
}

type transcript struct {
	*world
	strings.Builder
	// archive has the files of later revisions too, in the folders v2 and v3.
	archive []txtar.File
	// The latest task for each step.
	tasks map[string]*modelv1.Task
}

var requests = map[string]*enginev1.Input{
	"resume": resume(retry, leave), "retry": resume(retry, retry), "skip": resume(skip, skip), "continue": resume(leave, leave),
	"interrupt": halt(enginev1.Halt_HALT_INTERRUPT), "cancel": halt(enginev1.Halt_HALT_CANCEL),
	"force":           {Kind: &enginev1.Input_Force{Force: &enginev1.Force{}}},
	"resume-by-force": {Kind: &enginev1.Input_Resume{Resume: &enginev1.Resume{Failed: retry, Forced: true}}},
	"abandon": {Kind: &enginev1.Input_Abandon{Abandon: &enginev1.Abandon{
		Agents: []string{"agent"}, Queues: []*modelv1.Queue{address.OrchestratorPool.Proto()},
	}}},
}

func (tr *transcript) run(command string, args []string) (err error) {
	switch command {
	case "claim":
		for _, task := range tr.claim(10) {
			tr.tasks[task.GetStepId()] = task
			fmt.Fprintf(tr, "%s attempt %d\n", task.GetStepId(), task.GetId().GetAttempt())
		}
	case "inputs":
		tr.values(tr.tasks[args[0]].GetInputs())
	case "outputs":
		outputs, _ := tr.deployment.Outputs()
		tr.values(outputs)
	case "status":
		tr.status()
	case "update":
		err = tr.update(edition(tr.archive, args[0]))
	case "heal":
		err = tr.update(tr.files, args...)
	case "standing":
		tr.WriteString(describe(tr.standingOf(tr.deployment)))
	case "script":
		task := tr.tasks[args[0]]
		fmt.Fprintf(tr, "%s of revision %d\n", task.GetFile(), task.GetRevision())
	case "input":
		tr.values(map[string]*modelv1.Value{args[1]: tr.tasks[args[0]].GetInputs()[args[1]]})
	case "finish":
		tr.finishRun()
	case "bind":
		var changed []uint32
		changed, err = tr.bind()
		for _, index := range changed {
			step := tr.deployment.Step(index)
			fmt.Fprintln(tr, strings.TrimSpace(step.GetId()+" changed "+step.GetPlacement().GetCompute()))
		}
	case "undeploy-by-force":
		tr.forced = true
		err = tr.undeploy()
	case "run":
		err = tr.request(args[0])
	case "undeploy":
		err = tr.undeploy()
	case "succeeded", "failed", "cancelled", "unknown":
		_, err = tr.decide(finish(tr.tasks[args[0]], "agent", result(command, args[1:])))
	case "impostor":
		_, err = tr.decide(finish(tr.tasks[args[0]], "impostor", result("succeeded", nil)))
	default:
		_, err = tr.decide(requests[command])
	}
	return err
}

// finishRun lets every step succeed that can.
func (tr *transcript) finishRun() {
	for tasks := tr.claim(10); len(tasks) > 0; tasks = tr.claim(10) {
		for _, task := range tasks {
			tr.tasks[task.GetStepId()] = task
			fmt.Fprintf(tr, "%s: %s of revision %d\n", task.GetStepId(), task.GetFile(), task.GetRevision())
			if _, err := tr.decide(finish(task, "agent", result("succeeded", nil))); err != nil {
				tr.t.Fatalf("finish: %v", err)
			}
			tr.crash()
		}
	}
}

// result reads NAME=TEXT as a variable, and "file" as the start of $TUTTI_OUTPUTS.
func result(outcome string, args []string) *modelv1.Result {
	r := &modelv1.Result{Outcome: modelv1.Outcome(modelv1.Outcome_value["OUTCOME_"+strings.ToUpper(outcome)]), Variables: map[string][]byte{}}
	for i, arg := range args {
		switch name, text, _ := strings.Cut(arg, "="); name {
		case "file":
			r.OutputsFile = []byte(strings.Join(args[i+1:], " "))
			return r
		case "never-started":
			r.NeverStarted = true
		default:
			r.Variables[name] = []byte(text)
		}
	}
	return r
}

func (tr *transcript) values(values map[string]*modelv1.Value) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintf(tr, "%s = %s", name, value.AppendJSON(nil, values[name]))
		if value.Sensitive(values[name]) {
			tr.WriteString(" (sensitive)")
		}
		tr.WriteString("\n")
	}
}

func (tr *transcript) status() {
	last := func(state fmt.Stringer) string {
		return strings.ToLower(state.String()[strings.LastIndex(state.String(), "_")+1:])
	}
	status := tr.deployment.Status()
	summary := status.GetSummary()
	fmt.Fprintf(tr, "%s %s, %d of %d done;", last(summary.GetWorkflow()), last(summary.GetState()), summary.GetDone(), summary.GetTotal())
	for _, node := range status.GetNodes() {
		fmt.Fprintf(tr, " %s=%s", node.GetId(), cmp.Or(node.GetCustomState(), last(node.GetState())))
	}
	for _, step := range status.GetSteps() {
		detail := strings.Join(step.GetWaitsFor(), " ") + step.GetCause()
		fmt.Fprintf(tr, "\n  %s", strings.TrimSpace(fmt.Sprintf("%s %s %s", step.GetId(), last(step.GetState()), detail)))
	}
	tr.WriteString("\n")
}
