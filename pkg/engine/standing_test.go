package engine_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/tutti-tosca/tutti/pkg/engine"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Runs are cut short anywhere and superseded. The record must name all that the
// agents have made, and each undoing must be the script that came with its doing.
func TestStandingIsTrueWhereverRunsStop(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	rapid.Check(t, func(t *rapid.T) {
		l := &ledger{world: newWorld(t, randomEdition(t)), made: map[string]string{}}
		for range rapid.IntRange(1, 3).Draw(t, "updates") {
			l.work(rapid.IntRange(0, 14).Draw(t, "steps"))
			if tasks := l.claim(1); len(tasks) > 0 && rapid.Bool().Draw(t, "fails") {
				l.end(tasks[0], modelv1.Outcome_OUTCOME_FAILED)
			} else if len(tasks) > 0 {
				l.end(tasks[0], modelv1.Outcome_OUTCOME_SUCCEEDED)
			}
			_, _ = l.decide(halt(enginev1.Halt_HALT_CANCEL)) // It may have ended.
			if err := l.update(randomEdition(t)); err != nil {
				t.Fatal(err)
			}
			l.check()
		}
		l.work(rapid.IntRange(0, 30).Draw(t, "steps"))
		_, _ = l.decide(halt(enginev1.Halt_HALT_CANCEL))
		if err := l.undeploy(); err != nil {
			t.Fatal(err)
		}
		if l.work(100); len(l.made) > 0 || !engine.Removed(l.deployment.Summary()) {
			t.Fatalf("the teardown has left %v: %v", l.made, l.deployment.Status())
		}
	})
}

func randomEdition(t *rapid.T) []txtar.File {
	var text strings.Builder
	text.WriteString("tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:\n  node_templates:\n")
	undo := rapid.SampledFrom([]string{"a.sh", "b.sh"}).Draw(t, "undo")
	var names []string
	for _, name := range []string{"a", "b", "c"} {
		if name != "c" && rapid.IntRange(0, 3).Draw(t, "absent") == 3 {
			continue
		}
		fmt.Fprintf(&text, "    %s:\n      type: Root\n      interfaces: {Standard: {operations: {stop: %s, delete: %[2]s", name, undo)
		for _, operation := range []string{"create", "configure", "start"} {
			fmt.Fprintf(&text, ", %s: {implementation: x.sh, inputs: {%[1]s: %t}}", operation, rapid.IntRange(0, 3).Draw(t, operation) == 3)
		}
		text.WriteString("}}}\n      requirements: [")
		for _, target := range names {
			if rapid.Bool().Draw(t, "depends") {
				fmt.Fprintf(&text, "dependency: {node: %s, relationship: {type: DependsOn, interfaces: "+
					"{Configure: {operations: {add_target: x.sh, remove_target: %s}}}}}, ", target, undo)
			}
		}
		text.WriteString("]\n")
		names = append(names, name)
	}
	return []txtar.File{{Name: "service.yaml", Data: []byte(text.String())}, {Name: "x.sh"}, {Name: undo}}
}

// ledger is what the agents have made, kept apart from what the engine says.
type ledger struct {
	*world
	// made has the script that is to undo each thing, such as "a_0 create" or "b_0>a_0 add_target".
	made map[string]string
}

func (l *ledger) work(steps int) {
	for range steps {
		tasks := l.claim(1)
		if len(tasks) == 0 {
			return
		}
		l.end(tasks[0], modelv1.Outcome_OUTCOME_SUCCEEDED)
	}
}

func (l *ledger) end(task *modelv1.Task, outcome modelv1.Outcome) {
	step, _ := l.deployment.Claimed(task.GetId())
	subject, operation := step.GetNode(), step.GetOperation()
	if step.GetRelationship() != "" {
		subject = task.GetInputs()["SOURCE"].GetText() + ">" + task.GetInputs()["TARGET"].GetText()
	}
	files := l.editions[task.GetRevision()].GetPackage().GetFiles()
	script := files[slices.IndexFunc(files, func(f *modelv1.File) bool { return f.GetPath() == "a.sh" || f.GetPath() == "b.sh" })].GetPath()
	do, undoes := map[string]string{"delete": "create", "stop": "start", "remove_target": "add_target"}[operation]
	switch thing := subject + " " + do; {
	case undoes && (l.made[thing] != task.GetFile() || script != task.GetFile() || task.GetManifest() == ""):
		l.t.Fatalf("%s runs %s among the files of %s, and %v was made", step.GetId(), task.GetFile(), script, l.made)
	case undoes && outcome == modelv1.Outcome_OUTCOME_SUCCEEDED:
		delete(l.made, thing)
	case !undoes && operation != "configure":
		l.made[subject+" "+operation] = script
	}
	if _, err := l.decide(finish(task, "agent", &modelv1.Result{Outcome: outcome})); err != nil {
		l.t.Fatalf("finish: %v", err)
	}
	l.check()
}

func (l *ledger) check() {
	l.crash()
	if l.plan.GetWorkflow() == modelv1.Workflow_WORKFLOW_UNDEPLOY {
		return
	}
	standing := l.standingOf(l.deployment)
	var recorded []string
	for node, state := range standing.GetStates() {
		if state != modelv1.NodeState_NODE_STATE_INITIAL && state != modelv1.NodeState_NODE_STATE_DELETED {
			recorded = append(recorded, node+" create")
		}
		if slices.Contains(standing.GetBegun(), node+":Standard.start") {
			recorded = append(recorded, node+" start")
		}
	}
	for _, r := range standing.GetModel().GetRelationships() {
		if slices.Contains(standing.GetBegun(), r.GetId()+":Configure.add_target") {
			recorded = append(recorded, r.GetSource()+">"+r.GetTarget()+" add_target")
		}
	}
	if slices.Sort(recorded); !slices.Equal(recorded, slices.Sorted(maps.Keys(l.made))) {
		l.t.Fatalf("the agents have made %v, and the record is\n%s", l.made, describe(standing))
	}
}
