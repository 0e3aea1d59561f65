package engine_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

func TestAnyOrderOfEventsKeepsTheWaitsAndEnds(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, randomTopology(t))
		simulate(t, w)
		if err := w.undeploy(); err != nil {
			t.Fatal(err)
		}
		simulate(t, w)
	})
}

func randomTopology(t *rapid.T) []txtar.File {
	var text strings.Builder
	text.WriteString("tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:\n  node_templates:\n")
	for i := range rapid.IntRange(1, 5).Draw(t, "nodes") {
		fmt.Fprintf(&text, "    n%d:\n      type: Root\n      interfaces: {Standard: {operations: {", i)
		for _, operation := range []string{"create", "configure", "start", "stop", "delete"} {
			if rapid.Bool().Draw(t, operation) {
				fmt.Fprintf(&text, "%s: x.sh, ", operation)
			}
		}
		text.WriteString("}}}\n      requirements: [")
		for j := range i {
			switch rapid.IntRange(0, 4).Draw(t, "depends") {
			case 1, 2:
				fmt.Fprintf(&text, "dependency: n%d, ", j)
			case 3:
				fmt.Fprintf(&text, "dependency: {node: n%d, runtime: true, relationship: {type: DependsOn, interfaces: "+
					"{Configure: {operations: {pre_configure_target: x.sh, add_source: x.sh, remove_source: x.sh}}}}}, ", j)
			}
		}
		text.WriteString("]\n")
	}
	return []txtar.File{{Name: "service.yaml", Data: []byte(text.String())}, {Name: "x.sh"}}
}

// simulation is what the agents have seen, kept apart from what the engine says.
type simulation struct {
	*world
	running, finished []*modelv1.Task
	succeeded         map[string]bool
}

func simulate(t *rapid.T, w *world) {
	s := &simulation{world: w, succeeded: map[string]bool{}}
	for range rapid.IntRange(0, 30).Draw(t, "moves") {
		switch move := rapid.IntRange(0, 13).Draw(t, "move"); {
		case move < 3:
			s.start(rapid.Uint32Range(1, 3).Draw(t, "slots"))
		case move < 6 && len(s.running) > 0:
			s.end(rapid.IntRange(0, len(s.running)-1).Draw(t, "task"), modelv1.Outcome(rapid.Int32Range(1, 4).Draw(t, "outcome")))
		case move == 6 && len(s.finished) > 0:
			late := rapid.SampledFrom(s.finished).Draw(t, "late")
			_, _ = s.decide(finish(late, "agent", &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_SUCCEEDED}))
		case move == 7:
			s.crash()
		case move == 8:
			_, _ = s.decide(resume(retry, retry))
		case move == 9 && s.deployment.Sequel() != nil:
			if err := s.failBinding("no target"); err != nil {
				t.Fatal(err)
			}
		case move > 10:
			s.bindNext()
		default:
			_, _ = s.decide(halt(enginev1.Halt(rapid.Int32Range(1, 2).Draw(t, "halt"))))
		}
	}
	for round := 0; round < len(w.plan.GetSteps()); round++ { //nolint:intrange // Bindings lengthen the plan.
		for len(s.running) > 0 {
			s.end(0, modelv1.Outcome_OUTCOME_SUCCEEDED)
		}
		_, _ = s.decide(resume(retry, retry))
		s.bindNext()
		s.start(10)
	}
	if summary := s.deployment.Summary(); summary.GetState() != modelv1.RunState_RUN_STATE_SUCCEEDED || int(summary.GetTotal()) != len(s.succeeded) {
		t.Fatalf("%d steps succeeded, and the run ended as %v", len(s.succeeded), summary)
	}
}

func (s *simulation) bindNext() {
	due := s.deployment.Sequel().GetDue()
	if _, err := s.bind(); err != nil {
		s.t.Fatalf("bind: %v", err)
	}
	if len(due) > 0 {
		s.succeeded[due[0]+":bind"] = true
	}
}

func (s *simulation) start(slots uint32) {
	halted := s.deployment.Halt() != enginev1.Halt_HALT_UNSPECIFIED
	for _, task := range s.claim(slots) {
		step := task.GetStepId()
		runs := slices.ContainsFunc(s.running, func(other *modelv1.Task) bool { return other.GetStepId() == step })
		if halted || runs || s.succeeded[step] {
			s.t.Fatalf("%s started; halted %v, already running %v, already done %v", task.GetStepId(), halted, runs, s.succeeded[step])
		}
		index := slices.IndexFunc(s.plan.GetSteps(), func(planned *modelv1.Step) bool { return planned.GetId() == step })
		for _, before := range plan.AfterEach(s.plan)[index] {
			if !s.succeeded[s.plan.GetSteps()[before].GetId()] {
				s.t.Fatalf("%s started before %s was done", task.GetStepId(), s.plan.GetSteps()[before].GetId())
			}
		}
		s.running = append(s.running, task)
	}
}

func (s *simulation) end(i int, outcome modelv1.Outcome) {
	task := s.running[i]
	s.running, s.finished = slices.Delete(s.running, i, i+1), append(s.finished, task)
	if _, err := s.decide(finish(task, "agent", &modelv1.Result{Outcome: outcome})); err != nil {
		s.t.Fatalf("finish: %v", err)
	}
	if outcome == modelv1.Outcome_OUTCOME_SUCCEEDED {
		s.succeeded[task.GetStepId()] = true
	}
}
