package plan_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/explain"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Each archive is a package with a service.yaml, followed by the file "want".
// Its comment may have the lines "compute: OPTION", "image: IMAGE", "host: NODE=HOST", "server: ADDRESS",
// "pool: NAME", "account: NAME=KIND", "fail: STEP" for a further
// teardown after that step has failed, and "show: steps" for every milestone and wait.
func TestGoldenPlans(t *testing.T) {
	golden.Run(t, "testdata/*.txtar", func(t *testing.T, input *txtar.Archive) string {
		t.Helper()
		model, pkg := completetest.Compile(t, input.Files)
		return describe(t, model, pkg, string(input.Comment))
	})
}

func settings(comment, key string) []string {
	var found []string
	for line := range strings.Lines(comment) {
		if setting, ok := strings.CutPrefix(line, key+": "); ok {
			found = append(found, strings.TrimSpace(setting))
		}
	}
	return found
}

// checkAsItStands checks that what a deploy has made is explained as that deploy was.
func checkAsItStands(t *testing.T, model *modelv1.Model, pkg *modelv1.Package, options *modelv1.PlanOptions, deploy *modelv1.Plan) {
	t.Helper()
	stands, diagnostics := plan.AsItStands(run(deploy, func(string) bool { return false }).standing(model, pkg, options))
	if stands == nil {
		t.Fatalf("as it stands: %v", diagnostics)
	}
	for _, node := range model.GetNodes() {
		got := explain.Deployed(explain.Planned{Model: model}, explain.Planned{Model: model, Plan: stands}, node.GetId())
		want := explain.Deployed(explain.Planned{Model: model, Plan: deploy}, explain.Planned{}, node.GetId())
		if !proto.Equal(got[0], want[0]) {
			t.Errorf("as it stands: %v\nwant %v", got, want)
		}
	}
}

func describe(t *testing.T, model *modelv1.Model, pkg *modelv1.Package, comment string) string {
	t.Helper()
	out := &printer{graph: topology.New(model), everyStep: len(settings(comment, "show")) > 0}
	options := optionsOf(comment)
	deploy, diagnostics := plan.Deploy(model, pkg, options)
	out.diagnostics(diagnostics)
	if deploy == nil {
		return out.String()
	}
	out.plan("deploy", deploy)
	checkAsItStands(t, model, pkg, options, deploy)
	for _, failed := range append([]string{""}, settings(comment, "fail")...) {
		teardown, diagnostics := plan.Undeploy(run(deploy, func(id string) bool { return id == failed }).standing(model, pkg, options))
		if len(diagnostics) > 0 {
			t.Fatalf("teardown: %v", diagnostics)
		}
		if got, want := workspaces(teardown), workspaces(deploy); got != want {
			t.Errorf("the teardown has the workspaces\n%swant\n%s", got, want)
		}
		title := "undeploy"
		if failed != "" {
			title += " after " + failed + " failed"
		}
		out.plan(title, teardown)
	}
	return out.String() + workspaces(deploy)
}

func optionsOf(comment string) *modelv1.PlanOptions {
	options := &modelv1.PlanOptions{Compute: strings.Join(settings(comment, "compute"), ""), Local: &modelv1.Machine{
		Os: "linux", Architecture: "amd64", Distribution: "debian", Cpus: 2, Memory: 4e9,
	}}
	options.Pools = settings(comment, "pool")
	options.ComputeImage, options.Embedded = strings.Join(settings(comment, "image"), ""), len(settings(comment, "server")) == 0
	options.Accounts = map[string]string{}
	for _, pair := range settings(comment, "account") {
		name, kind, _ := strings.Cut(pair, "=")
		options.Accounts[name] = kind
	}
	options.Hosts = map[string]string{}
	for _, pair := range settings(comment, "host") {
		node, host, _ := strings.Cut(pair, "=")
		options.Hosts[node] = host
	}
	return options
}

type printer struct {
	strings.Builder
	graph     *topology.Graph
	everyStep bool
}

func position(at *modelv1.Range) string {
	if at == nil {
		return "-"
	}
	return fmt.Sprintf("%d:%d", at.GetLine(), at.GetColumn())
}

func (p *printer) diagnostics(diagnostics []*modelv1.Diagnostic) {
	for _, d := range diagnostics {
		fmt.Fprintf(p, "%s %s %s: %s\n", position(d.GetRange()), lower(d.GetSeverity(), "SEVERITY_"), d.GetCode(), d.GetMessage())
		for _, related := range d.GetRelated() {
			fmt.Fprintf(p, "  %s %s\n", position(related.GetRange()), related.GetMessage())
		}
		if d.GetHint() != "" {
			fmt.Fprintf(p, "  hint: %s\n", d.GetHint())
		}
	}
}

func lower(constant fmt.Stringer, prefix string) string {
	return strings.ToLower(strings.TrimPrefix(constant.String(), prefix))
}

func (p *printer) plan(title string, planned *modelv1.Plan) {
	fmt.Fprintf(p, "%s:\n", title)
	for _, given := range planned.GetAttributes() {
		fmt.Fprintf(p, "  %s.%s = %s\n", given.GetTarget().GetOwner(), given.GetTarget().GetName(), value.String(given.GetValue()))
	}
	steps, after := planned.GetSteps(), plan.AfterEach(planned)
	for i, step := range steps {
		if operation := plan.Operation(p.graph, step); operation != nil {
			where := step.GetPlacement()
			fmt.Fprintf(p, "  %s runs %s on %s (%s)\n", step.GetId(), what(step, operation),
				queueName(where), strings.TrimSpace(lower(where.GetRule(), "PLACEMENT_RULE_")+" "+where.GetCompute())+inContainer(where))
		}
		switch {
		case p.everyStep:
			p.waits(steps, step)
		case !plan.IsMilestone(step):
			for _, before := range after[i] {
				fmt.Fprintf(p, "    after %s\n", steps[before].GetId())
			}
		}
	}
}

func (p *printer) waits(steps []*modelv1.Step, step *modelv1.Step) {
	if plan.IsMilestone(step) {
		fmt.Fprintf(p, "  %s\n", step.GetId())
	} else {
		fmt.Fprintf(p, "    at %s, in state %s\n", position(step.GetRange()), plan.StateName(step.GetState()))
	}
	for _, wait := range step.GetWaits() {
		if wait.GetRule() != modelv1.WaitRule_WAIT_RULE_LIFECYCLE {
			fmt.Fprintf(p, "    waits for %s: %s %s at %s\n", steps[wait.GetStep()].GetId(),
				lower(wait.GetRule(), "WAIT_RULE_"), wait.GetSubject(), position(wait.GetRange()))
		}
	}
}

func workspaces(planned *modelv1.Plan) string {
	var out strings.Builder
	for _, workspace := range planned.GetWorkspaces() {
		fmt.Fprintf(&out, "files on %s:", address.QueueOf(workspace.GetQueue()))
		for _, file := range workspace.GetManifest().GetFiles() {
			fmt.Fprintf(&out, " %s", file.GetPath())
		}
		out.WriteString("\n")
	}
	return out.String()
}

func queueName(placement *modelv1.Placement) string {
	if placement.GetQueue() == nil {
		return "no queue"
	}
	return address.QueueOf(placement.GetQueue()).String()
}

// what names the file that a step runs, or what a provider is asked.
func what(step *modelv1.Step, operation *modelv1.Operation) string {
	if step.GetBacking().GetAccount() != "" {
		var entries []*modelv1.Entry
		for _, name := range slices.Sorted(maps.Keys(operation.GetInputs())) {
			entries = append(entries, value.Entry(name, operation.GetInputs()[name].GetValue()))
		}
		return value.String(value.Map(entries...))
	}
	if backing := step.GetBacking(); backing != nil {
		return backing.GetProvider()
	}
	return operation.GetImplementation().GetPrimary().GetFile()
}

func inContainer(placement *modelv1.Placement) string {
	if placement.GetContainer() == "" {
		return ""
	}
	return ", in " + placement.GetContainer()
}
