package engine_test

import (
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/change"
	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/engine"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// world drives a deployment as an owner would, beside a follower that sees only
// the events.
type world struct {
	t        completetest.T
	files    []txtar.File
	model    *modelv1.Model
	pkg      *modelv1.Package
	plan     *modelv1.Plan
	revision *enginev1.Revision
	now      time.Time
	forced   bool
	editions map[uint32]*modelv1.Edition

	deployment, follower *engine.Deployment
}

func newWorld(t completetest.T, files []txtar.File) *world {
	w := &world{t: t, files: files, now: time.Unix(0, 0), revision: &enginev1.Revision{
		Name: &modelv1.DeploymentName{Name: "shop"}, Uid: "uid", Options: &modelv1.PlanOptions{Compute: plan.ComputeLocal},
	}}
	w.model, w.pkg = completetest.Compile(t, files)
	w.editions = map[uint32]*modelv1.Edition{1: {Package: w.pkg, Options: w.revision.GetOptions()}}
	deploy, diagnostics := plan.Deploy(w.model, w.pkg, w.revision.GetOptions())
	if err := w.beginFrom(0, engine.Documents{Model: w.model, Plan: deploy}); deploy == nil || err != nil {
		t.Fatalf("cannot deploy: %v %v", err, diagnostics)
	}
	return w
}

// beginFrom gives the deployment what would be stored, and the follower the whole of it.
func (w *world) beginFrom(events uint64, documents engine.Documents) error {
	next, err := engine.Begin(w.deployment, w.now, &enginev1.Begin{Revision: w.revision, Events: events, Forced: w.forced}, condensed(documents))
	if err == nil {
		w.deployment, w.follower, w.plan = next, engine.Restore(next.Snapshot(), documents), documents.Plan
	}
	return err
}

func (w *world) undeploy() error {
	standing := w.standingOf(w.deployment)
	teardown, diagnostics := plan.Undeploy(standing)
	if teardown == nil {
		w.t.Fatalf("cannot plan the teardown: %v", diagnostics)
	}
	return w.beginFrom(w.deployment.Events(), engine.Documents{Model: w.model, Plan: teardown, Standing: standing})
}

func (w *world) request(name string) error {
	if err := w.deployment.Runnable(); err != nil {
		return err
	}
	standing := w.standingOf(w.deployment)
	requested, _, diagnostics := plan.Run(standing, name, nil)
	if requested == nil {
		w.t.Fatalf("cannot plan %s: %v", name, diagnostics)
	}
	return w.beginFrom(w.deployment.Events(), engine.Documents{Model: w.model, Plan: requested, Standing: standing})
}

func (w *world) decide(input *enginev1.Input) ([]*modelv1.Task, error) {
	w.now = w.now.Add(time.Second)
	decision, err := w.deployment.Decide(w.now, input)
	w.follower.Apply(w.now, decision.Events)
	return decision.Tasks, err
}

// bind fulfils the first late requirement that is due, if any is, and returns the
// operations that this changed. The follower reads the revision's snapshot.
func (w *world) bind() (changed []uint32, err error) {
	sequel, base := w.deployment.Sequel(), w.deployment.Revision().GetModel()
	if sequel == nil {
		return nil, nil
	}
	sequel.Due = sequel.GetDue()[:1]
	model, _, diagnostics := completetest.Complete(w.t, w.files, complete.Options{Sequel: sequel})
	if model == nil {
		i := slices.IndexFunc(diagnostics, func(d *modelv1.Diagnostic) bool { return d.GetSeverity() == modelv1.Severity_SEVERITY_ERROR })
		return nil, w.failBinding(diagnostics[i].GetMessage())
	}
	revised := engine.Documents{Model: model}
	if difference := w.deployment.Documents().Difference; difference == nil {
		revised.Plan, diagnostics = plan.Deploy(model, w.pkg, w.revision.GetOptions())
	} else {
		revised.Standing, revised.Difference = w.deployment.Former(w.editions), change.Extend(difference, w.model, model)
		revised.Plan, diagnostics = plan.Change(plan.Changing{
			Standing: revised.Standing, Difference: revised.Difference, Model: model, Edition: w.editions[w.revision.GetNumber()],
		})
	}
	if revised.Plan == nil {
		w.t.Fatalf("cannot plan again: %v", diagnostics)
	}
	next, err := w.deployment.Revise(w.now, &enginev1.Revise{Base: base, Model: base + "+"}, condensed(revised))
	if err != nil {
		return nil, err
	}
	changed = next.ChangedSince(w.deployment)
	w.deployment, w.follower, w.model, w.plan = next, engine.Restore(next.Snapshot(), revised), model, revised.Plan
	return changed, nil
}

func (w *world) failBinding(cause string) error {
	_, err := w.decide(&enginev1.Input{Kind: &enginev1.Input_FailBinding{FailBinding: &enginev1.FailBinding{
		Base: w.deployment.Revision().GetModel(), Requirement: w.deployment.Sequel().GetDue()[0], Cause: cause,
	}}})
	return err
}

// crash goes on from a snapshot, and checks that it and the follower both agree
// with the deployment that made the decisions.
func (w *world) crash() {
	want, stands := w.deployment.Status(), describe(w.standingOf(w.deployment))
	w.deployment = engine.Restore(w.deployment.Snapshot(), w.deployment.Documents())
	for _, d := range []*engine.Deployment{w.deployment, w.follower} {
		if got := d.Status(); !proto.Equal(want, got) {
			w.t.Fatalf("the recovered status differs:\n%s", cmp.Diff(want, got, protocmp.Transform()))
		}
		if diff := cmp.Diff(stands, describe(w.standingOf(d))); diff != "" {
			w.t.Fatalf("the recovered standing differs:\n%s", diff)
		}
	}
}

func (w *world) claim(slots uint32) (tasks []*modelv1.Task) {
	for _, queue := range []address.Queue{address.LocalHost, address.OrchestratorPool} {
		claimed, err := w.decide(&enginev1.Input{Kind: &enginev1.Input_Claim{
			Claim: &enginev1.Claim{Agent: &enginev1.Claimant{Name: "agent"}, Queue: queue.Proto(), Slots: slots},
		}})
		if err != nil {
			w.t.Fatalf("claim: %v", err)
		}
		tasks = append(tasks, claimed...)
	}
	return tasks
}

func finish(task *modelv1.Task, agent string, result *modelv1.Result) *enginev1.Input {
	return &enginev1.Input{Kind: &enginev1.Input_Finish{Finish: &enginev1.Finish{Task: task.GetId(), Agent: agent, Result: result}}}
}

func resume(failed, unknown enginev1.Remedy) *enginev1.Input {
	return &enginev1.Input{Kind: &enginev1.Input_Resume{Resume: &enginev1.Resume{Failed: failed, Unknown: unknown}}}
}

func halt(reason enginev1.Halt) *enginev1.Input {
	return &enginev1.Input{Kind: &enginev1.Input_Halt{Halt: reason}}
}

const (
	leave = enginev1.Remedy_REMEDY_UNSPECIFIED
	retry = enginev1.Remedy_REMEDY_RETRY
	skip  = enginev1.Remedy_REMEDY_SKIP
)
