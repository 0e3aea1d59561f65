package plan_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/change"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/explain"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Each archive is as for TestGoldenPlans. Its package is deployed, and each file named
// "change: TITLE" is one change from there, with the lines "edit: OLD => NEW" for all
// files, "heal: NODE", "batch: N", "fail: STEP" for a deploy that failed there, and "show: why".
func TestGoldenChanges(t *testing.T) {
	golden.Run(t, "testdata/changes/*.txtar", func(t *testing.T, input *txtar.Archive) string {
		t.Helper()
		isChange := func(file txtar.File) bool { return strings.HasPrefix(file.Name, "change: ") }
		files, out := slices.DeleteFunc(slices.Clone(input.Files), isChange), &printer{}
		for _, file := range input.Files {
			if isChange(file) {
				fmt.Fprintf(out, "%s\n", file.Name)
				out.change(t, files, optionsOf(string(input.Comment)), string(file.Data))
			}
		}
		return out.String()
	})
}

func edited(t *testing.T, files []txtar.File, edits []string) []txtar.File {
	t.Helper()
	files = slices.Clone(files)
	for _, edit := range edits {
		before, after, _ := strings.Cut(edit, " => ")
		if !slices.ContainsFunc(files, func(file txtar.File) bool { return strings.Contains(string(file.Data), before) }) {
			t.Fatalf("no file has %q", before)
		}
		for i := range files {
			files[i].Data = []byte(strings.ReplaceAll(string(files[i].Data), before, after))
		}
	}
	return files
}

// deployed returns what a deploy leaves, in which each output has been set.
func deployed(t *testing.T, files []txtar.File, options *modelv1.PlanOptions, failures []string) *modelv1.Standing {
	t.Helper()
	model, pkg := completetest.Compile(t, files)
	deploy, diagnostics := plan.Deploy(model, pkg, options)
	if deploy == nil {
		t.Fatalf("cannot deploy: %v", diagnostics)
	}
	done := run(deploy, func(id string) bool { return slices.Contains(failures, id) })
	standing, graph := done.standing(model, pkg, options), topology.New(model)
	for _, step := range deploy.GetSteps() {
		if !done.attempted[step.GetId()] || done.failed[step.GetId()] {
			continue
		}
		for name, output := range plan.Operation(graph, step).GetOutputs() {
			own := &modelv1.Reference{Owner: cmp.Or(step.GetRelationship(), step.GetNode()), Operation: plan.OperationName(step), Name: name}
			standing.Attributes = append(standing.Attributes, &modelv1.Assignment{Target: cmp.Or(output.GetMapping().GetReference(), own), Value: value.Text("set")})
		}
	}
	return standing
}

func (p *printer) change(t *testing.T, files []txtar.File, options *modelv1.PlanOptions, script string) {
	t.Helper()
	standing := deployed(t, files, options, settings(script, "fail"))
	model, pkg := completetest.Compile(t, edited(t, files, settings(script, "edit")))
	edition := &modelv1.Edition{Package: pkg, Options: options}
	batch, _ := strconv.Atoi(strings.Join(settings(script, "batch"), ""))
	difference := change.Compare(change.Request{Standing: standing, Model: model, Edition: edition, Heal: settings(script, "heal")})
	planned, diagnostics := plan.Change(plan.Changing{Standing: standing, Difference: difference, Model: model, Edition: edition, Batch: batch})
	p.diagnostics(diagnostics)
	operations, after := explain.Operations(model, planned), plan.AfterEach(planned)
	for i, step := range planned.GetSteps() {
		if plan.IsMilestone(step) {
			continue
		}
		checkWorkspace(t, planned, step, map[bool]*modelv1.Model{true: standing.GetModel(), false: model}[step.GetFormer()])
		fmt.Fprintf(p, "  %s on %s%s\n", step.GetId(), queueName(step.GetPlacement()), marks(step))
		if len(settings(script, "show")) > 0 {
			for _, wait := range operations[0].GetWaits() {
				fmt.Fprintf(p, "    after %s: %s\n", wait.GetStep(), wait.GetWhy())
			}
		} else {
			for _, before := range after[i] {
				fmt.Fprintf(p, "    after %s\n", planned.GetSteps()[before].GetId())
			}
		}
		operations = operations[1:]
	}
}

func marks(step *modelv1.Step) (text string) {
	if step.GetFormer() {
		text += fmt.Sprintf(", of revision %d", step.GetRevision())
	}
	if step.GetBestEffort() {
		text += ", best effort"
	}
	for _, reference := range step.GetIfChanged() {
		text += ", if " + topology.AttributeOf(reference).String() + " changes"
	}
	return text
}

// checkWorkspace makes sure that a step finds its script on its queue, in its own revision.
func checkWorkspace(t *testing.T, planned *modelv1.Plan, step *modelv1.Step, model *modelv1.Model) {
	t.Helper()
	if address.QueueOf(step.GetPlacement().GetQueue()) == address.Providers {
		return
	}
	script := plan.Operation(topology.New(model), step).GetImplementation().GetPrimary().GetFile()
	if step.GetPlacement().GetQueue() != nil && !slices.ContainsFunc(planned.GetWorkspaces(), func(w *modelv1.Workspace) bool {
		return address.QueueOf(w.GetQueue()) == address.QueueOf(step.GetPlacement().GetQueue()) && w.GetRevision() == step.GetRevision() &&
			(script == "" || slices.ContainsFunc(w.GetManifest().GetFiles(), func(file *modelv1.File) bool { return file.GetPath() == script }))
	}) {
		t.Errorf("%s has no workspace with %q", step.GetId(), script)
	}
}

// A change that stopped half-way can leave nodes that wait for each other by the rules of two revisions.
func TestAMixtureOfRevisionsComesDown(t *testing.T) {
	s := newSketch()
	a, b := s.node("a", "create", "delete"), s.node("b", "create", "stop", "delete")
	deploy, _ := s.deploy()
	standing := run(deploy, never).standing(s.Model, sketchPackage(), nil)
	s.relate(a, b, "needs")
	s.relate(b, a, "needs")
	standing.Revisions = map[string]uint32{"b": 2, "b:Standard.stop": 3}
	standing.Editions[2], standing.Editions[3] = standing.GetEditions()[1], standing.GetEditions()[1]

	teardown, diagnostics := plan.Undeploy(standing)
	got := map[string]uint32{}
	for _, step := range teardown.GetSteps() {
		if !plan.IsMilestone(step) {
			got[step.GetId()] = step.GetRevision()
			checkWorkspace(t, teardown, step, s.Model)
		}
	}
	if want := "map[a:Standard.delete:1 b:Standard.delete:2 b:Standard.stop:3]"; fmt.Sprint(got) != want {
		t.Errorf("got %v %v, want %s", got, diagnostics, want)
	}
}

func TestAMachineThatAChangeHasDeletedIsNotDeletedAgain(t *testing.T) {
	files := []txtar.File{{Name: "service.yaml", Data: []byte(
		"tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template: { node_templates: { server: { type: Compute } } }\n")}}
	standing := deployed(t, files, optionsOf("compute: docker\nimage: debian\n"), nil)
	standing.States["server_0"] = modelv1.NodeState_NODE_STATE_DELETED
	if teardown, _ := plan.Undeploy(standing); len(operationIDs(teardown)) != 1 {
		t.Errorf("a machine that a workflow has left: got %v", operationIDs(teardown))
	}
	standing.Begun = nil
	if teardown, _ := plan.Undeploy(standing); len(operationIDs(teardown)) != 0 {
		t.Errorf("a machine that is gone: got %v", operationIDs(teardown))
	}
}

func TestAnOwnUndeployDoesNotKeepANodeFromOutsideFromBeingReplaced(t *testing.T) {
	standing := deployed(t, []txtar.File{{Name: "service.yaml", Data: []byte(`tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    db: { type: Root }
    app: { type: Root, requirements: [dependency: db] }
  workflows:
    undeploy: { steps: { down: { target: app, activities: [delegate: undeploy] } } }
`)}}, nil, nil)
	model, edition := proto.CloneOf(standing.GetModel()), standing.GetEditions()[1]
	topology.New(standing.GetModel()).Node("db_0").Origin = &modelv1.Origin{Serial: 1}
	topology.New(model).Node("db_0").Origin = &modelv1.Origin{Serial: 1, Life: 2}

	difference := change.Compare(change.Request{Standing: standing, Model: model, Edition: edition})
	if nodes := difference.GetNodes(); len(nodes) != 1 || nodes[0].GetKind() != replaced {
		t.Fatalf("got %v, want db_0 replaced", difference)
	}
	if planned, diagnostics := plan.Change(plan.Changing{Standing: standing, Difference: difference, Model: model, Edition: edition}); planned == nil {
		t.Errorf("got %v, though nothing of the deployment's own goes", diagnostics)
	}
}
