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
	// In a change, attributes has only what it has set, and beneath gives the rest.
	beneath func(topology.Attribute) *modelv1.Value
	// change is nil unless the latest run is one.
	change    *transition
	documents Documents
	// The earlier revisions that something stood on when the run began.
	revisions                        []*enginev1.Revision
	standingDigest, differenceDigest string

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
	// What else earlier runs have left: see begun, customState and Life.
	begunEarlier      []string
	unfinishedEarlier []string
	owedEarlier       []*modelv1.Rerun
	customEarlier     map[string]string
	livesEarlier      map[string]uint32
	// The inputs of a run on request.
	given  map[string]*modelv1.Value
	agenda agenda
	// The digest of each workspace's manifest, worked out when first needed.
	manifests map[workspace]string
	// The checks that read each attribute, worked out when first needed.
	checks map[topology.Attribute][]int
}

// Begin starts a run. previous is the deployment that has the name, or nil.
// Repeating the Begin that made a deployment returns that deployment itself.
func Begin(previous *Deployment, now time.Time, begin *enginev1.Begin, documents Documents) (*Deployment, error) {
	revision := numbered(begin.GetRevision())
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
		snapshot.Revisions = previous.stoodOn(documents.Standing, revision)
	}
	snapshot.Revision, snapshot.Plan = revision, begin.GetPlan()
	snapshot.Forced, snapshot.Trace = begin.GetForced(), begin.GetTrace()
	snapshot.Standing, snapshot.Difference = begin.GetStanding(), begin.GetDifference()
	snapshot.Inputs = begin.GetInputs()
	snapshot.Run++
	snapshot.Events++
	snapshot.Started, snapshot.Updated = timestamppb.New(now), timestamppb.New(now)
	if documents.Difference != nil {
		snapshot.Stood, snapshot.Attributes = snapshot.GetAttributes(), nil
	} else {
		// What operations have set comes last, and so prevails.
		snapshot.Attributes = slices.Concat(documents.Plan.GetAttributes(), snapshot.GetAttributes())
	}
	d := Restore(snapshot, documents)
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
	return fault.Newf(fault.ErrExists, "a deployment named %q already exists: change it with `tutti update`, undeploy it, or choose another name", name.GetName())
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
	s := d.survey()
	// Pinning finds the calls that old undoings need, whose results must last.
	s.withUndoing(nil)
	progress := s.progress()
	return &enginev1.Snapshot{
		Created: timestamppb.New(d.created), Events: d.events, Attributes: progress.GetAttributes(), Run: d.run, Nodes: progress.GetStates(),
		CustomStates: s.customStates(), Begun: progress.GetBegun(), Unfinished: progress.GetUnfinished(), Owed: progress.GetOwed(),
		Lives: s.lives(),
	}
}

// Restore rebuilds a deployment from a snapshot and the documents that it names.
func Restore(snapshot *enginev1.Snapshot, documents Documents) *Deployment {
	d := &Deployment{
		revision:   numbered(snapshot.GetRevision()),
		documents:  documents,
		revisions:  snapshot.GetRevisions(),
		created:    snapshot.GetCreated().AsTime(),
		updated:    snapshot.GetUpdated().AsTime(),
		events:     snapshot.GetEvents(),
		attributes: attributes{},
		run:        snapshot.GetRun(),
		planDigest: snapshot.GetPlan(),
		plan:       documents.Plan,
		started:    snapshot.GetStarted().AsTime(),
		halt:       snapshot.GetHalt(),
		forced:     snapshot.GetForced(),
		resumeID:   snapshot.GetResume(),
		trace:      snapshot.GetTrace(),
		earlier:    snapshot.GetNodes(),
		manifests:  map[workspace]string{},
	}
	d.given, d.begunEarlier, d.customEarlier = snapshot.GetInputs(), snapshot.GetBegun(), snapshot.GetCustomStates()
	d.agenda = agendaOf(snapshot.GetAgenda())
	d.attributes.set(snapshot.GetAttributes())
	d.standingDigest, d.differenceDigest = snapshot.GetStanding(), snapshot.GetDifference()
	d.unfinishedEarlier, d.owedEarlier, d.livesEarlier = snapshot.GetUnfinished(), snapshot.GetOwed(), snapshot.GetLives()
	d.schedule = newSchedule(d.plan, d.started, snapshot.GetAttempts())
	if documents.Difference == nil {
		d.graph = topology.New(documents.formerModel())
		return d
	}
	d.graph, d.change, d.beneath = topology.New(documents.Model), newTransition(documents), d.inherited
	d.change.stood.set(snapshot.GetStood())
	d.change.undone.set(snapshot.GetUndone())
	return d
}

// Snapshot returns the whole state. Later events do not change it.
func (d *Deployment) Snapshot() *enginev1.Snapshot {
	snapshot := &enginev1.Snapshot{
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
		Standing:     d.standingDigest,
		Difference:   d.differenceDigest,
		Revisions:    d.revisions,
		Unfinished:   d.unfinishedEarlier,
		Owed:         d.owedEarlier,
		Lives:        d.livesEarlier,
	}
	if d.change != nil {
		snapshot.Stood, snapshot.Undone = d.change.stood.list(), d.change.undone.list()
	}
	return snapshot
}

// Revision returns what is deployed.
func (d *Deployment) Revision() *enginev1.Revision { return d.revision }

// Model returns the instance model: the one that a change leads to, and in any other run what stands.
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
