package convergence_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/change"
	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/engine"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/resolve"
)

// version is a design, parsed once for all the stories that it is in.
type version struct {
	design
	submission
	template *modelv1.Template
	edition  *modelv1.Edition
	// fresh is what deploying it leaves.
	fresh outcome
}

func newVersion(t completetest.T, d design) *version {
	v := &version{design: d, submission: d.submission()}
	template, pkg := completetest.Parse(t, v.files)
	v.template, v.edition = template, &modelv1.Edition{Package: pkg, Options: v.options}
	o := newOperator(t, 0, tally{})
	o.deploy(v)
	o.run(mishaps{})
	v.fresh = o.outcome()
	return v
}

// operator does what an orchestrator and its agents would, for one deployment.
type operator struct {
	t      completetest.T
	random *rand.Rand
	tally  tally
	world  *world
	// journal tells what has happened, for when a check fails.
	journal []string

	deployment *engine.Deployment
	editions   map[uint32]*modelv1.Edition
	now        time.Time
	// What a crash leaves.
	documents engine.Documents
	snapshot  []byte
	records   []record

	// diagnostics are those of the latest plan.
	diagnostics []*modelv1.Diagnostic
	running     []*job
	// watch is called as each script begins.
	watch func(*job)
}

type record struct {
	at     time.Time
	events []*enginev1.Event
}

func newOperator(t completetest.T, seed uint64, counts tally) *operator {
	return &operator{
		t: t, random: rand.New(rand.NewPCG(seed, 0)), tally: counts, world: newWorld(),
		editions: map[uint32]*modelv1.Edition{}, now: time.Unix(0, 0),
	}
}

func (o *operator) note(format string, args ...any) {
	o.journal = append(o.journal, fmt.Sprintf(format, args...))
}

func (o *operator) fail(format string, args ...any) {
	o.t.Helper()
	o.t.Fatalf("%s\nFAULT: %s", strings.Join(o.journal, "\n"), fmt.Sprintf(format, args...))
}

func (o *operator) standing() *modelv1.Standing {
	editions := map[uint32]*modelv1.Edition{}
	for _, revision := range o.deployment.Revisions() {
		editions[revision.GetNumber()] = o.editions[revision.GetNumber()]
	}
	return o.deployment.Standing(editions)
}

func (o *operator) complete(v *version, standing *modelv1.Standing) *modelv1.Model {
	model, diagnostics, err := complete.Complete(context.Background(), v.template, v.inputs, resolve.Local{},
		complete.Options{Counts: v.counts, Standing: standing.GetModel(), Attributes: standing.GetAttributes()})
	if model == nil {
		o.fail("completing %v: %v %v", v.submission, diagnostics, err)
	}
	return model
}

func (o *operator) deploy(v *version) {
	o.note("== deploy")
	model := o.complete(v, nil)
	planned, diagnostics := plan.Deploy(model, v.edition.GetPackage(), v.options)
	o.begin(o.revise(v), engine.Documents{Model: model, Plan: planned}, diagnostics)
}

// update returns the difference that it has begun to make.
func (o *operator) update(v *version, batch int, heal ...string) *modelv1.Difference {
	o.note("== update, %d at a time, healing %v", batch, heal)
	standing := o.standing()
	model := o.complete(v, standing)
	difference := change.Compare(change.Request{Standing: standing, Model: model, Edition: v.edition, Heal: heal})
	for _, c := range slices.Concat(difference.GetNodes(), difference.GetRelationships()) {
		o.noteChange(c)
	}
	planned, diagnostics := plan.Change(plan.Changing{Standing: standing, Difference: difference, Model: model, Edition: v.edition, Batch: batch})
	o.begin(o.revise(v), engine.Documents{Model: model, Plan: planned, Standing: standing, Difference: difference}, diagnostics)
	return difference
}

func (o *operator) noteChange(c *modelv1.Change) {
	what := "node "
	if strings.Contains(c.GetId(), ".") {
		what = "relationship "
	}
	kind := strings.ToLower(strings.TrimPrefix(c.GetKind().String(), "CHANGE_KIND_"))
	o.tally[what+kind]++
	if c.GetWas() != "" {
		o.tally["relationship renumbered"]++
	}
	var details []string
	for _, rerun := range c.GetReruns() {
		name := rerun.GetOperation()
		if len(rerun.GetIfChanged()) > 0 {
			name += " if changed"
		}
		o.tally["rerun "+name]++
		details = append(details, name)
	}
	for _, cause := range c.GetCauses() {
		details = append(details, "("+cause.GetSubject()+")")
	}
	o.note("   %s %s %s %v", c.GetId(), c.GetWas(), kind, details)
}

func (o *operator) undeploy() {
	o.note("== undeploy")
	standing := o.standing()
	planned, diagnostics := plan.Undeploy(standing)
	o.begin(o.deployment.Revision(), engine.Documents{Model: o.deployment.Model(), Plan: planned, Standing: standing}, diagnostics)
}

// revise stores a version's files, and returns its revision.
func (o *operator) revise(v *version) *enginev1.Revision {
	number := uint32(len(o.editions) + 1)
	o.editions[number] = v.edition
	for _, file := range v.edition.GetPackage().GetFiles() {
		o.world.files[file.GetDigest()] = string(file.GetContent())
	}
	return &enginev1.Revision{
		Name: &modelv1.DeploymentName{Name: "shop"}, Uid: "uid", Number: number, Options: v.options,
		Model: fmt.Sprint("model ", number), Package: fmt.Sprint("package ", number),
	}
}

func (o *operator) begin(revision *enginev1.Revision, documents engine.Documents, diagnostics []*modelv1.Diagnostic) {
	if documents.Plan == nil {
		o.fail("planning: %v", diagnostics)
	}
	for _, workspace := range documents.Plan.GetWorkspaces() {
		_, sum, err := digest.Marshal(workspace.GetManifest())
		o.must(err)
		o.world.manifests[sum] = workspace.GetManifest()
	}
	begin := &enginev1.Begin{Revision: revision}
	if o.deployment != nil {
		begin.Events = o.deployment.Events()
	}
	next, err := engine.Begin(o.deployment, o.now, begin, documents)
	o.must(err)
	o.deployment, o.documents, o.diagnostics, o.watch = next, documents, diagnostics, nil
	o.takeSnapshot()
}

func (o *operator) must(err error) {
	o.t.Helper()
	if err != nil {
		o.fail("%v", err)
	}
}

func (o *operator) takeSnapshot() {
	snapshot, err := proto.Marshal(o.deployment.Snapshot())
	o.must(err)
	o.snapshot, o.records = snapshot, nil
}

// crash goes on from what was stored, which must say all that memory did.
func (o *operator) crash() {
	o.note("crash")
	o.tally["crash"]++
	status, standing := o.deployment.Status(), o.standing()
	snapshot := &enginev1.Snapshot{}
	o.must(proto.Unmarshal(o.snapshot, snapshot))
	o.deployment = engine.Restore(snapshot, o.documents)
	for _, r := range o.records {
		o.deployment.Apply(r.at, r.events)
	}
	o.same("the status after a crash", status, o.deployment.Status())
	o.same("the standing after a crash", standing, o.standing())
	o.checkStanding(standing)
	if o.random.IntN(2) == 0 {
		o.takeSnapshot()
	}
}

func (o *operator) decide(input *enginev1.Input) []*modelv1.Task {
	o.now = o.now.Add(time.Second)
	decision, err := o.deployment.Decide(o.now, input)
	o.must(err)
	o.records = append(o.records, record{o.now, decision.Events})
	return decision.Tasks
}

// mishaps says at which of a run's scripts something goes wrong, counting their ends from 1.
type mishaps struct{ failAt, cancelAt, crashAt int }

// run has tasks begin and end in a random order until nothing more can happen,
// and returns how many scripts ended.
func (o *operator) run(m mishaps) (ended int) {
	for o.deployment.Busy() {
		offers := o.deployment.Offers()
		if len(offers) > 0 && (len(o.running) == 0 || o.random.IntN(3) > 0) {
			slices.SortFunc(offers, func(a, b address.Queue) int { return strings.Compare(a.String(), b.String()) })
			o.claim(pick(o.random, offers))
			continue
		}
		if len(o.running) == 0 {
			o.fail("the run is stuck: %v", o.deployment.Status())
		}
		j := pick(o.random, o.running)
		if j.script == "" {
			o.end(j, true)
			continue
		}
		ended++
		if ended == m.crashAt {
			o.crash()
		}
		if ended == m.cancelAt {
			o.note("cancel")
			o.decide(&enginev1.Input{Kind: &enginev1.Input_Halt{Halt: enginev1.Halt_HALT_CANCEL}})
		}
		o.end(j, ended != m.failAt)
	}
	if failed := m.failAt > 0 && m.failAt <= ended; !o.succeeded() && !failed && m.cancelAt == 0 {
		o.fail("the run did not succeed: %v", o.deployment.Status())
	}
	o.checkStanding(o.standing())
	return ended
}

func (o *operator) succeeded() bool {
	return o.deployment.Summary().GetState() == modelv1.RunState_RUN_STATE_SUCCEEDED
}

// claim takes tasks without regard to a host's one slot, so only the plan keeps them apart.
func (o *operator) claim(queue address.Queue) {
	claim := &enginev1.Claim{Agent: &enginev1.Claimant{Name: "agent"}, Queue: queue.Proto(), Slots: 1}
	for _, task := range o.decide(&enginev1.Input{Kind: &enginev1.Input_Claim{Claim: claim}}) {
		j, err := o.world.read(task)
		if err == nil {
			o.note("begin %s: %s %v", task.GetStepId(), j.script, j.settings)
			err = o.world.begin(j)
		}
		if err != nil {
			o.fail("%s: %v", task.GetStepId(), err)
		}
		o.running = append(o.running, j)
		if o.watch != nil && j.script != "" {
			o.watch(j)
		}
	}
}

func (o *operator) end(j *job, well bool) {
	o.running = slices.DeleteFunc(o.running, func(other *job) bool { return other == j })
	result := &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_FAILED}
	if well {
		result = &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_SUCCEEDED, Variables: o.world.succeed(j)}
		o.note("  end %s", j.GetStepId())
	} else {
		o.tally["failure of "+j.operation]++
		o.note(" FAIL %s", j.GetStepId())
	}
	o.decide(&enginev1.Input{Kind: &enginev1.Input_Finish{Finish: &enginev1.Finish{Task: j.GetId(), Agent: "agent", Result: result}}})
}

func (o *operator) resume() {
	o.note("== resume")
	o.decide(&enginev1.Input{Kind: &enginev1.Input_Resume{Resume: &enginev1.Resume{Failed: enginev1.Remedy_REMEDY_RETRY}}})
}
