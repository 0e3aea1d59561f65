package engine_test

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// Under any order of completions and failures, the engine hands out exactly the
// operations that the rules allow, where they say, and comes to an end.
func TestRunsFollowTheRules(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	rapid.Check(t, func(t *rapid.T) {
		d := drawDesign(t)
		files := d.files()
		t.Logf("%s", files[0].Data)
		model, pkg := completetest.Compile(t, files)
		r := d.rules(model)
		if r.deadlocked() {
			_, diagnostics := plan.Deploy(model, pkg, &modelv1.PlanOptions{Compute: plan.ComputeLocal})
			if len(diagnostics) == 0 || diagnostics[0].GetCode() != string(diag.Deadlock) {
				t.Fatalf("want a deadlock, got %v", diagnostics)
			}
			return
		}
		w := newWorld(t, files)
		newReferee(t, w, r, false).play()
		w.forced = rapid.Bool().Draw(t, "forced")
		if err := w.undeploy(); err != nil {
			t.Fatal(err)
		}
		newReferee(t, w, r, true).play()
	})
}

// referee plays the agents, and keeps its own account of what may run.
type referee struct {
	*world
	random *rapid.T
	rules  *rules
	needs  map[string][]string
	// begun has the operations that run, are done, or wait for a resume.
	begun, done    map[string]bool
	failures       map[string]int
	stuck          []string
	running, ended []*modelv1.Task
}

func newReferee(t *rapid.T, w *world, r *rules, teardown bool) *referee {
	return &referee{world: w, random: t, rules: r, needs: r.needs(teardown), begun: map[string]bool{}, done: map[string]bool{}, failures: map[string]int{}}
}

func (r *referee) play() {
	const succeeded, failed = modelv1.Outcome_OUTCOME_SUCCEEDED, modelv1.Outcome_OUTCOME_FAILED
	outcomes := rapid.SampledFrom([]modelv1.Outcome{
		succeeded, failed, succeeded, failed, succeeded, succeeded, modelv1.Outcome_OUTCOME_UNKNOWN, modelv1.Outcome_OUTCOME_CANCELLED,
	})
	for len(r.done) < len(r.needs) {
		r.start()
		switch move := rapid.IntRange(0, 30).Draw(r.random, "move"); {
		case len(r.running) == 0:
			r.expect(modelv1.RunState_RUN_STATE_FAILED)
			r.resume()
		case move == 10:
			r.crash()
		case move == 11 && !r.forced:
			r.resume()
		case move == 12 && len(r.ended) > 0:
			_, _ = r.decide(finish(rapid.SampledFrom(r.ended).Draw(r.random, "repeated"), "agent", &modelv1.Result{Outcome: succeeded}))
		default:
			r.expect(modelv1.RunState_RUN_STATE_RUNNING)
			r.end(rapid.IntRange(0, len(r.running)-1).Draw(r.random, "task"), outcomes.Draw(r.random, "outcome"))
		}
	}
	r.start()
	r.expect(modelv1.RunState_RUN_STATE_SUCCEEDED)
}

func (r *referee) expect(state modelv1.RunState) {
	if summary := r.deployment.Summary(); summary.GetState() != state || int(summary.GetDone()) != len(r.done) {
		r.t.Fatalf("the run is %v, want %v with %d done", summary, state, len(r.done))
	}
}

func (r *referee) mayStart(id string) bool {
	needs, exists := r.needs[id]
	return exists && !r.begun[id] && !slices.ContainsFunc(needs, func(first string) bool { return !r.done[first] })
}

func (r *referee) start() {
	for _, task := range r.claim(uint32(len(r.needs)) + 1) {
		id := task.GetStepId()
		if !r.mayStart(id) {
			r.t.Fatalf("%s started; begun %t, needs %v, done %v", id, r.begun[id], r.needs[id], r.done)
		}
		if got, want := address.QueueOf(task.GetQueue()), r.rules.queue(id); got != want {
			r.t.Fatalf("%s went to %v, want %v", id, got, want)
		}
		r.begun[id], r.running = true, append(r.running, task)
	}
	for id := range r.needs {
		if r.mayStart(id) {
			r.t.Fatalf("%s waits for nothing, and did not start", id)
		}
	}
}

func (r *referee) end(i int, outcome modelv1.Outcome) {
	task := r.running[i]
	id := task.GetStepId()
	r.running, r.ended = slices.Delete(r.running, i, i+1), append(r.ended, task)
	if _, err := r.decide(finish(task, "agent", &modelv1.Result{Outcome: outcome})); err != nil {
		r.t.Fatalf("finish: %v", err)
	}
	switch {
	case outcome == modelv1.Outcome_OUTCOME_FAILED && r.failures[id] < r.rules.operations[id].retries:
		r.failures[id]++
		r.begun[id] = false
	case outcome == modelv1.Outcome_OUTCOME_SUCCEEDED || r.forced:
		r.done[id] = true
	default:
		r.stuck = append(r.stuck, id)
	}
}

func (r *referee) resume() {
	if len(r.running)+len(r.stuck) == 0 {
		r.t.Fatalf("nothing runs and nothing failed, with %d of %d done", len(r.done), len(r.needs))
	}
	if _, err := r.decide(resume(retry, retry)); err != nil {
		r.t.Fatalf("resume: %v", err)
	}
	for _, id := range r.stuck {
		r.begun[id], r.failures[id] = false, 0
	}
	r.stuck = nil
}
