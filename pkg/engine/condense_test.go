package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/engine"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// fleet has many nodes, of which only the first reads the port.
func fleet(nodes, port int) []txtar.File {
	var text strings.Builder
	text.WriteString("tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:\n  node_templates:\n")
	for i := range nodes {
		fmt.Fprintf(&text, "    n%d: {type: Root, interfaces: {Standard: {operations: {delete: x.sh, "+
			"configure: {implementation: x.sh, inputs: {PORT: %d}}}}}}\n", i, port)
		port = 0
	}
	return []txtar.File{{Name: "service.yaml", Data: []byte(text.String())}, {Name: "x.sh"}}
}

// changingFleet is a deployed fleet whose first node is about to change.
func changingFleet(t completetest.T, nodes int) *world {
	w := newWorld(t, fleet(nodes, 1))
	for _, task := range w.claim(uint32(nodes)) {
		if _, err := w.decide(finish(task, "agent", &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_SUCCEEDED})); err != nil {
			t.Fatalf("finish: %v", err)
		}
	}
	if err := w.update(fleet(nodes, 2)); err != nil {
		t.Fatalf("update: %v", err)
	}
	return w
}

func TestWhatIsStoredOfAStandingGoesByWhatDiffers(t *testing.T) {
	few, many := changingFleet(t, 2).deployment.Documents().Standing, changingFleet(t, 200).deployment.Documents().Standing
	if len(many.GetModel().GetNodes()) != 1 || proto.Size(many) != proto.Size(few) {
		t.Errorf("%d bytes are stored for 2 nodes, and %d for 200", proto.Size(few), proto.Size(many))
	}
}

func TestAnUndoingKeepsItsRepository(t *testing.T) {
	from := func(url string) *modelv1.Model {
		remove := &modelv1.Operation{Implementation: &modelv1.Implementation{Primary: &modelv1.Artifact{File: "x.sh", Repository: "scripts"}}}
		return &modelv1.Model{
			Repositories: artifact.Repositories{"scripts": {Url: url}},
			Nodes: []*modelv1.Node{{Id: "app_0", Interfaces: map[string]*modelv1.Interface{
				"Standard": {Operations: map[string]*modelv1.Operation{"delete": remove}},
			}}},
		}
	}
	script := func(model *modelv1.Model) string {
		return artifact.Path(model.GetRepositories(),
			model.GetNodes()[0].GetInterfaces()["Standard"].GetOperations()["delete"].GetImplementation().GetPrimary())
	}
	before, after := from("https://example.com/1"), from("https://example.com/2")
	d := engine.Restore(&enginev1.Snapshot{Revision: &enginev1.Revision{Number: 2}}, condensed(engine.Documents{
		Model: after, Standing: &modelv1.Standing{Model: before, Revision: 1}, Difference: &modelv1.Difference{},
	}))
	if got := script(d.Standing(nil).GetModel()); got != script(before) || got == script(after) {
		t.Errorf("delete is %s, and was %s", got, script(before))
	}
}

// The record of 10,000 nodes, beside the planning of their deploy.
func BenchmarkStanding(b *testing.B) {
	w := changingFleet(b, 10_000)
	b.Run("standing", func(b *testing.B) {
		for b.Loop() {
			w.standingOf(w.deployment)
		}
	})
	b.Run("plan", func(b *testing.B) {
		for b.Loop() {
			plan.Deploy(w.model, w.pkg, w.revision.GetOptions())
		}
	})
}
