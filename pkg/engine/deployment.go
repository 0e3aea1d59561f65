// Package engine decides what a deployment does next. It is a pure state
// machine: it has no clock, goroutine or I/O. Its caller stores the events that
// a decision returns before it acts on anything else in it. Recovery applies
// those same events, and so arrives at the same state.
package engine

import (
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// ErrStale refuses a run that was planned from a state that has since moved.
var ErrStale = fault.Newf(fault.ErrRefused, "the deployment changed while this was being planned")

// Deployment is the state of one deployment. It is not safe for concurrent use.
type Deployment struct {
	revision         *enginev1.Revision
	graph            *topology.Graph
	created, updated time.Time
	events           uint64
	attributes       attributes

	run        uint32
	planDigest string
	plan       *modelv1.Plan
	started    time.Time
	halt       enginev1.Halt
	forced     bool
	resumeID   string
	trace      string
	// The states in which earlier runs left the nodes.
	earlier  map[string]modelv1.NodeState
	schedule *schedule
	// What else earlier runs have left: see begun and customState.
	begunEarlier  []string
	customEarlier map[string]string
	// The inputs of a run on request.
	given  map[string]*modelv1.Value
	agenda agenda
	// The digest of each queue's manifest, worked out when first needed.
	manifests map[address.Queue]string
	// The checks that read each attribute, worked out when first needed.
	checks map[topology.Attribute][]int
}

// Begin starts a run. previous is the deployment that has the name, or nil.
// Repeating the Begin that made a deployment returns that deployment itself.
func Begin(previous *Deployment, now time.Time, begin *enginev1.Begin, model *modelv1.Model, plan *modelv1.Plan) (*Deployment, error) {
	revision := begin.GetRevision()
	same := previous != nil && previous.revision.GetUid() == revision.GetUid()
	snapshot := &enginev1.Snapshot{Created: timestamppb.New(now)}
	switch first := begin.GetEvents() == 0; {
	case first && same:
		return previous, nil
	case first && previous != nil && !Removed(previous.Summary()):
		return nil, NameInUse(revision.GetName())
	case first:
	case !same || previous.events != begin.GetEvents():
		return nil, ErrStale
	case previous.Busy():
		return nil, StillRunning(revision.GetName())
	default:
		snapshot = previous.handOver()
	}
	snapshot.Revision, snapshot.Plan = revision, begin.GetPlan()
	snapshot.Forced, snapshot.Trace = begin.GetForced(), begin.GetTrace()
	snapshot.Inputs = begin.GetInputs()
	snapshot.Run++
	snapshot.Events++
	snapshot.Started, snapshot.Updated = timestamppb.New(now), timestamppb.New(now)
	// What operations have set comes last, and so prevails.
	snapshot.Attributes = append(append([]*modelv1.Assignment{}, plan.GetAttributes()...), snapshot.GetAttributes()...)
	d := Restore(snapshot, model, plan)
	if same {
		if err := d.inheritAgenda(previous, now); err != nil {
			return nil, err
		}
	}
	if err := d.open(now); err != nil {
		return nil, err
	}
	return d, nil
}

// NameInUse is the refusal of a second deployment with one name.
func NameInUse(name *modelv1.DeploymentName) error {
	return fault.Newf(fault.ErrExists, "a deployment named %q already exists: undeploy it, or choose another name", name.GetName())
}

// StillRunning is the refusal of a second run at one time.
func StillRunning(name *modelv1.DeploymentName) error {
	return fault.Newf(fault.ErrRefused, "%q is still running: wait for it, or cancel it", name.GetName())
}

// NotFound is the refusal of a name that no deployment has.
func NotFound(name address.Deployment) error {
	return fault.Newf(fault.ErrNotFound, "there is no deployment named %q", name.String())
}

// Removed reports whether a summary is of a deployment that has been undeployed.
func Removed(summary *modelv1.Summary) bool {
	return summary.GetWorkflow() == modelv1.Workflow_WORKFLOW_UNDEPLOY &&
		summary.GetState() == modelv1.RunState_RUN_STATE_SUCCEEDED
}

// handOver returns what the next run inherits.
func (d *Deployment) handOver() *enginev1.Snapshot {
	nodes := map[string]modelv1.NodeState{}
	for _, node := range d.Model().GetNodes() {
		nodes[node.GetId()] = d.State(node.GetId())
	}
	return &enginev1.Snapshot{
		Created: timestamppb.New(d.created), Events: d.events, Attributes: d.attributes.list(), Run: d.run, Nodes: nodes,
		CustomStates: d.customStates(), Begun: slices.Sorted(maps.Keys(d.begun())),
	}
}

// Restore rebuilds a deployment from a snapshot and the model and plan it names.
func Restore(snapshot *enginev1.Snapshot, model *modelv1.Model, plan *modelv1.Plan) *Deployment {
	d := &Deployment{
		revision:   snapshot.GetRevision(),
		graph:      topology.New(model),
		created:    snapshot.GetCreated().AsTime(),
		updated:    snapshot.GetUpdated().AsTime(),
		events:     snapshot.GetEvents(),
		attributes: attributes{},
		run:        snapshot.GetRun(),
		planDigest: snapshot.GetPlan(),
		plan:       plan,
		started:    snapshot.GetStarted().AsTime(),
		halt:       snapshot.GetHalt(),
		forced:     snapshot.GetForced(),
		resumeID:   snapshot.GetResume(),
		trace:      snapshot.GetTrace(),
		earlier:    snapshot.GetNodes(),
		manifests:  map[address.Queue]string{},
	}
	d.given, d.begunEarlier, d.customEarlier = snapshot.GetInputs(), snapshot.GetBegun(), snapshot.GetCustomStates()
	d.agenda = agendaOf(snapshot.GetAgenda())
	d.attributes.set(snapshot.GetAttributes())
	d.schedule = newSchedule(plan, d.started, snapshot.GetAttempts())
	return d
}

// Snapshot returns the whole state. Later events do not change it.
func (d *Deployment) Snapshot() *enginev1.Snapshot {
	return &enginev1.Snapshot{
		Revision:     d.revision,
		Created:      timestamppb.New(d.created),
		Updated:      timestamppb.New(d.updated),
		Events:       d.events,
		Attributes:   d.attributes.list(),
		Run:          d.run,
		Plan:         d.planDigest,
		Started:      timestamppb.New(d.started),
		Halt:         d.halt,
		Forced:       d.forced,
		Resume:       d.resumeID,
		Trace:        d.trace,
		Nodes:        d.earlier,
		Inputs:       d.given,
		Begun:        d.begunEarlier,
		CustomStates: d.customEarlier,
		Agenda:       d.agenda.proto(),
		Attempts:     maps.Clone(d.schedule.attempts),
	}
}

// Revision returns what is deployed.
func (d *Deployment) Revision() *enginev1.Revision { return d.revision }

// Model returns the instance model.
func (d *Deployment) Model() *modelv1.Model { return d.graph.Model() }

// Plan returns the plan of the latest run.
func (d *Deployment) Plan() *modelv1.Plan { return d.plan }

// Trace returns the span of the request that began the latest run, or "".
func (d *Deployment) Trace() string { return d.trace }

// Events counts the events so far, which is how a Begin names this state.
func (d *Deployment) Events() uint64 { return d.events }

// Answered reports whether the request with an id began the latest run, or was the last to resume it.
func (d *Deployment) Answered(id string) bool {
	return id != "" && (id == d.plan.GetRequest() || id == d.resumeID)
}

// Busy reports whether anything is still to happen without a user's request.
func (d *Deployment) Busy() bool {
	return d.schedule.count(running) > 0 || d.runState() == modelv1.RunState_RUN_STATE_RUNNING
}
