package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/engine"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/trigger"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const watched = `tosca_definitions_version: tosca_simple_yaml_1_3
capability_types:
  Disk: { attributes: { used: { type: scalar-unit.size } } }
interface_types:
  Monitor:
    notifications:
      measured: { outputs: { load: [SELF, load] } }
  Link:
    notifications:
      slow: { outputs: { load: [TARGET, load] } }
relationship_types:
  Uses: { derived_from: DependsOn, interfaces: { Link: { type: Link } } }
node_types:
  Web:
    derived_from: tosca.nodes.Root
    attributes:
      load: { type: integer, constraints: [less_or_equal: 100] }
      password: { type: integer }
    capabilities: { disk: Disk }
    interfaces: { Monitor: { type: Monitor } }
topology_template:
  node_templates:
    web: { type: Web, interfaces: { Standard: { operations: { start: run.sh } } } }
    other: { type: Web }
    front: { type: tosca.nodes.Root, requirements: [dependency: { node: web, relationship: Uses }] }
  policies:
    - p:
        type: tosca.policies.Root
        targets: [web]
        triggers:
          t: { %s }
`

const restart = "action: [call_operation: Standard.start]"

func deployed(t *testing.T, template string) *world {
	t.Helper()
	w := newWorld(t, []txtar.File{{Name: "service.yaml", Data: []byte(template)}, {Name: "run.sh"}})
	w.work(modelv1.Outcome_OUTCOME_SUCCEEDED)
	return w
}

// work ends every step that can run.
func (w *world) work(outcome modelv1.Outcome) {
	for tasks := w.claim(1); len(tasks) > 0; tasks = w.claim(1) {
		for _, task := range tasks {
			w.must(finish(task, "agent", &modelv1.Result{Outcome: outcome}))
		}
	}
}

func (w *world) must(input *enginev1.Input) {
	if _, err := w.decide(input); err != nil {
		w.t.Fatalf("%v", err)
	}
	w.crash()
}

// notify takes "NODE EVENT KEY=VALUE...", and returns "fired" or else why not.
func (w *world) notify(line string) string {
	w.now = w.now.Add(time.Second)
	words := strings.Fields(line)
	notify := &enginev1.Notify{Id: w.now.String(), Node: words[0], Event: words[1], Values: &modelv1.Inputs{Texts: map[string]string{}}}
	for _, pair := range words[2:] {
		key, text, _ := strings.Cut(pair, "=")
		notify.Values.Texts[key] = text
	}
	decision, err := w.deployment.Decide(w.now, &enginev1.Input{Kind: &enginev1.Input_Notify{Notify: notify}})
	if err != nil {
		return err.Error()
	}
	w.follower.Apply(w.now, decision.Events)
	w.crash()
	if firing := decision.Reaction.GetFirings()[0]; firing.GetState() != modelv1.FiringState_FIRING_STATE_FIRED {
		return firing.GetCause()
	}
	return "fired"
}

// beginErrand does what an owner would with the next errand.
func (w *world) beginErrand() error {
	errand := w.deployment.NextErrand()
	standing := w.standingOf(w.deployment)
	planned, _, diagnostics := plan.Run(standing, errand.GetRun().GetWorkflow(), nil)
	if planned == nil {
		w.t.Fatalf("cannot plan %v: %v", errand, diagnostics)
	}
	planned.Request = errand.GetId()
	return w.beginFrom(w.deployment.Events(), engine.Documents{Model: w.model, Plan: planned, Standing: standing})
}

func TestWhenATriggerFires(t *testing.T) {
	const high = "event: measured, condition: { constraint: [load: [greater_than: 80]], "
	// Each line is a notification and what comes of it, or a time to wait.
	for keys, lines := range map[string][]string{
		"event: Monitor.measured, condition: [load: [greater_than: 80]]": {
			"web measured: load of web_0 is not set", "web measured load=80: does not hold", "web_0 measured load=81: fired",
			"other measured load=99: does not watch other", "web measured load=101: at most 100", "web measured: fired",
		},
		high + "evaluations: 2 }": {
			"web measured load=90: 1 of the 2", "web measured load=1: does not hold", "web measured load=90: 1 of the 2",
			"web measured load=90: fired", "web measured load=90: 1 of the 2",
		},
		high + "evaluations: 2, period: 60 s }": {
			"web measured load=90: 1 of the 2", "60s", "web measured load=90: 1 of the 2", "58s", "web measured load=90: fired",
		},
		high + "evaluations: 2, method: average }": {
			"web measured load=0: 1 of the 2", "web measured load=100: average of 2", "web measured load=61: fired",
		},
		high + "evaluations: 2, method: min, period: 1 m }": {
			"web measured load=0: 1 of", "web measured load=90: min of 2", "web measured load=90: min of 3", "58s", "web measured load=90: fired",
		},
		high + "evaluations: 3, method: median }": {"web measured load=0: 1 of", "web measured load=81: 2 of", "web measured load=82: fired"},
		high + "method: mode }":                   {`web measured load=90: no method "mode"`},
		"event: hits, condition: { constraint: { greater_than: 5 }, evaluations: 2, method: sum }": {
			"web hits value=3: 1 of", "web hits value=3: fired", "web hits state=gone: has no key",
		},
		"event: hits, condition: { constraint: { greater_than: 5 } }": {`web hits: no key "value"`, "web hits value=5.5: fired"},
		"event: e, schedule: { start_time: 1970-01-01T01:00:00Z, end_time: 1970-01-01T02:00:00Z }": {
			"web e: starts at", "1h", "web e: fired", "1h", "web e: ended at",
		},
		"event: e, target_filter: { node: Web }":                            {"other e: fired", "front e: does not watch"},
		"event: e, target_filter: { node: front, requirement: dependency }": {"web e: fired", "front e: does not watch"},
		"event: e, target_filter: { node: other, capability: disk }, condition: [used: [greater_than: 1 GB]]": {
			"other e used=900MB: does not hold", "other e used=2GB: fired",
		},
		"event: Link.slow, condition: [load: [equal: 7]]": {"front_0.dependency.0 slow load=7: fired"},
	} {
		t.Run(keys, func(t *testing.T) {
			w := deployed(t, fmt.Sprintf(watched, keys+", "+restart))
			for _, line := range lines {
				if wait, err := time.ParseDuration(line); err == nil {
					w.now = w.now.Add(wait)
					continue
				}
				notification, want, _ := strings.Cut(line, ": ")
				if got := w.notify(notification); !strings.Contains(got, want) {
					t.Errorf("%s: got %q, want %q", notification, got, want)
				}
			}
		})
	}
}

func TestARefusedNotificationShowsNoSecretAndSetsNothing(t *testing.T) {
	w := deployed(t, fmt.Sprintf(watched, "event: e, "+restart))
	if got := w.notify("web e load=5 password=hunter2"); !strings.Contains(got, "integer") || strings.Contains(got, "hunter2") {
		t.Errorf("got %q, want a mismatch without the value", got)
	}
	if load := w.deployment.Reader()(&modelv1.Reference{Owner: "web_0", Name: "load"}); !value.IsNull(load) || w.deployment.NextErrand() != nil {
		t.Errorf("load is %v, and the next errand %v", load, w.deployment.NextErrand())
	}
}

func TestEveryKindOfActionRuns(t *testing.T) {
	for action, want := range map[string]string{
		"{ fix: { implementation: run.sh, inputs: { LOAD: { get_attribute: [SELF, load] } } } }": "p.t.action_1 9, started",
		"[call_operation: Standard.start, set_state: error]":                                     "Standard.start, error",
		"[delegate: undeploy, delegate: deploy]":                                                 "Standard.start, started",
		"deploy":                                                                                 "Standard.start, started",
	} {
		w := deployed(t, fmt.Sprintf(watched, "event: measured, action: "+action))
		w.notify("web measured load=9")
		if err := w.beginErrand(); err != nil {
			t.Fatal(err)
		}
		task := w.claim(1)[0]
		w.must(finish(task, "agent", &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_SUCCEEDED}))
		got := w.deployment.Status().GetSteps()[0].GetOperation()
		if load := task.GetInputs()["LOAD"]; load != nil {
			got += " " + value.String(load)
		}
		got += ", " + w.deployment.Reader()(&modelv1.Reference{Owner: "web_0", Name: "state"}).GetText()
		if got != want {
			t.Errorf("%s: got %q, want %q", action, got, want)
		}
	}
}

func TestATriggerOfTosca2Scales(t *testing.T) {
	w := deployed(t, `tosca_definitions_version: tosca_2_0
node_types:
  Web: { attributes: { wanted: { type: integer } } }
policy_types:
  Elastic: {}
service_template:
  node_templates:
    web: { type: Web, count: 2 }
  policies:
    - p:
        type: Elastic
        targets: [web]
        triggers:
          t:
            event: asked
            condition: { $less_than: [{ $get_attribute: [SELF, wanted] }, 9] }
            action: [delegate: { workflow: scale, inputs: { count: { $get_attribute: [SELF, wanted] } } }]
`)
	if got := w.notify("web_1 asked wanted=-1"); !strings.Contains(got, "from 0 up") {
		t.Errorf("got %q for a negative count", got)
	}
	w.notify("web_1 asked wanted=4")
	if resize := w.deployment.NextErrand().GetResize(); trigger.Resized(w.deployment.Room("web"), resize) != 4 {
		t.Errorf("got %v, want a count of 4", resize)
	}
}

func TestFiringsAreLimitedByTheHour(t *testing.T) {
	w := deployed(t, fmt.Sprintf(watched, "event: e, "+restart))
	for i := range trigger.MaxPerHour {
		if got := w.notify("web e"); got != "fired" || w.beginErrand() != nil {
			t.Fatalf("firing %d: %s", i, got)
		}
		w.work(modelv1.Outcome_OUTCOME_SUCCEEDED)
	}
	if got := w.notify("web e"); !strings.Contains(got, "limit of 100 firings") {
		t.Errorf("got %q past the limit", got)
	}
	w.now = w.now.Add(time.Hour)
	if got := w.notify("web e"); got != "fired" {
		t.Errorf("got %q an hour later", got)
	}
}

func TestTheAgenda(t *testing.T) {
	w := deployed(t, fmt.Sprintf(watched, "event: e, "+restart))
	add := func(id string) {
		w.must(&enginev1.Input{Kind: &enginev1.Input_Errand{Errand: &enginev1.Errand{
			Id: id, Kind: &enginev1.Errand_Run{Run: &enginev1.Invocation{Workflow: "p.t"}},
		}}})
	}
	expect := func(next string, states ...string) {
		t.Helper()
		var got []string
		for _, e := range w.deployment.Errands() {
			got = append(got, e.GetId()+" "+strings.TrimPrefix(e.GetState().String(), "ERRAND_STATE_"))
		}
		if got = got[len(got)-len(states):]; !slices.Equal(got, states) || w.deployment.NextErrand().GetId() != next {
			t.Fatalf("got %q with %q next, want %q with %q", got, w.deployment.NextErrand().GetId(), states, next)
		}
	}
	// The first may be half planned, so only a later one takes a merge.
	add("a")
	add("a")
	add("b")
	add("c")
	expect("a", "c MERGED", "a WAITING", "b WAITING")
	w.must(halt(enginev1.Halt_HALT_INTERRUPT))
	expect("")
	w.must(resume(leave, leave))
	stale := w.deployment.Events()
	if err := w.beginErrand(); err != nil {
		t.Fatal(err)
	}
	add("a")
	w.work(modelv1.Outcome_OUTCOME_FAILED)
	expect("", "a BEGUN", "b WAITING")
	w.must(resume(skip, leave))
	w.must(&enginev1.Input{Kind: &enginev1.Input_Dismiss{Dismiss: &enginev1.Dismiss{Errand: "b", Events: stale}}})
	expect("b")
	w.must(halt(enginev1.Halt_HALT_CANCEL))
	expect("", "b DROPPED")
	add("d")
	if err := w.undeploy(); err != nil {
		t.Fatal(err)
	}
	add("e")
	expect("", "d DROPPED", "e REFUSED")
}
