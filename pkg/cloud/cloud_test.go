package cloud_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/cloud"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// Each archive is a package, whose planned steps are run: what the planner writes is what Run reads.
func TestGoldenCalls(t *testing.T) {
	golden.Run(t, "testdata/*.txtar", func(t *testing.T, input *txtar.Archive) string {
		t.Helper()
		r := deploy(t, input.Files)
		teardown, _ := plan.Undeploy(r.standing)
		r.run(t.Context(), teardown)
		return r.String()
	})
}

func deploy(t *testing.T, files []txtar.File) *runner {
	t.Helper()
	model, pkg := completetest.Compile(t, files)
	options := &modelv1.PlanOptions{Compute: "sky", Accounts: map[string]string{"sky": "azure"}}
	planned, diagnostics := plan.Deploy(model, pkg, options)
	if planned == nil {
		t.Fatal(diagnostics)
	}
	r := &runner{
		memory: &memory{machines: map[provider.Owner]provider.Machine{}}, graph: topology.New(model), attributes: map[topology.Attribute]*modelv1.Value{},
		standing: &modelv1.Standing{
			Model: model, Revision: 1, Editions: map[uint32]*modelv1.Edition{1: {Package: pkg, Options: options}}, States: map[string]modelv1.NodeState{},
		},
	}
	r.run(t.Context(), planned)
	return r
}

// runner stands in for the engine. It goes on after a failure.
type runner struct {
	strings.Builder
	memory     *memory
	graph      *topology.Graph
	attributes map[topology.Attribute]*modelv1.Value
	standing   *modelv1.Standing
}

func (r *runner) run(ctx context.Context, planned *modelv1.Plan) {
	for _, step := range planned.GetSteps() {
		if plan.IsMilestone(step) {
			r.standing.States[step.GetNode()] = step.GetState()
			continue
		}
		r.standing.Begun, r.memory.calls = append(r.standing.Begun, step.GetId()), nil
		operation := plan.Operation(r.graph, step)
		task := r.task(step, operation)
		if step.GetBacking() == nil { // It is an agent's.
			fmt.Fprintln(r, step.GetId())
			for _, name := range slices.Sorted(maps.Keys(operation.GetInputs())) {
				fmt.Fprintf(r, "  %s: %s\n", name, value.String(task.GetInputs()[name]))
			}
			continue
		}
		result := cloud.Run(ctx, task, r.memory, r.memory, func(line string) { _ = r.memory.note("says: %s", line) })
		fmt.Fprintln(r, strings.TrimSpace(step.GetId()+" "+result.GetCause()))
		for _, call := range r.memory.calls {
			fmt.Fprintf(r, "  %s\n", call)
		}
		for _, entry := range yamlfile.ReadValue("outputs", result.GetOutputsFile(), &diag.List{}).GetMap().GetEntries() {
			to := topology.AttributeOf(operation.GetOutputs()[entry.GetKey().GetText()].GetMapping().GetReference())
			r.attributes[to] = entry.GetValue()
			fmt.Fprintf(r, "  %s.%s = %s\n", to.Owner, to.Name, value.AppendJSON(nil, entry.GetValue()))
		}
	}
}

func (r *runner) task(step *modelv1.Step, operation *modelv1.Operation) *modelv1.Task {
	task := &modelv1.Task{
		Id:      &modelv1.TaskId{Uid: "UID", Deployment: &modelv1.DeploymentName{Project: "shop", Name: "site"}},
		Inputs:  map[string]*modelv1.Value{"INSTANCE": value.Text(step.GetNode())},
		Outputs: slices.Sorted(maps.Keys(operation.GetOutputs())),
	}
	for name, input := range operation.GetInputs() {
		task.Inputs[name] = r.resolve(input.GetValue())
	}
	return task
}

func (r *runner) resolve(v *modelv1.Value) *modelv1.Value {
	if reference := v.GetReference(); reference != nil {
		return cmp.Or(r.attributes[topology.AttributeOf(reference)], value.Null())
	}
	if value.Known(v) {
		return v
	}
	return value.Rewrite(v, r.resolve)
}

func TestFailures(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	type inputs = map[string]*modelv1.Value
	rule := func(sources ...*modelv1.Value) inputs {
		return inputs{"action": value.Text("create rule"), "port": value.Int(22), "sources": value.List(sources...)}
	}
	for cause, given := range map[string]inputs{
		"no cores are left":              {"action": value.Text("create machine")},
		"is not a possible num_cpus":     {"action": value.Text("create machine"), "num_cpus": value.Int(1 << 32)},
		"is not an IP address":           {"action": value.Text("create network"), "gateway_ip": value.Text("gateway")},
		"is not a range of addresses":    rule(value.Text("192.0.2.1")),
		"the rule has an empty source":   rule(value.Text("192.0.2.0/24"), value.Null()),
		"has an empty source":            rule(),
		`a provider has no action "fly"`: {"action": value.Text("fly")},
	} {
		m := &memory{refusal: errors.New("no cores are left")}
		result := cloud.Run(t.Context(), &modelv1.Task{Inputs: given}, m, m, func(string) {})
		if result.GetOutcome() != modelv1.Outcome_OUTCOME_FAILED || !strings.Contains(result.GetCause(), cause) {
			t.Errorf("got %v, want a failure with %q", result, cause)
		}
		if slices.ContainsFunc(m.calls, func(call string) bool { return strings.HasPrefix(call, "Ensure") }) {
			t.Errorf("%s: yet it called %q", cause, m.calls)
		}
	}
	m := &memory{}
	task := &modelv1.Task{Inputs: inputs{"action": value.Text("await machine")}}
	if result := cloud.Run(cancelled, task, m, m, func(string) {}); result.GetOutcome() != modelv1.Outcome_OUTCOME_CANCELLED {
		t.Errorf("got %v, want it cancelled", result)
	}
}
