package plan

import (
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Record answers questions about what stands.
type Record struct {
	*modelv1.Standing
	begun, unfinished map[string]bool
	// owesStart has the nodes whose start a superseded change had still to run.
	owesStart map[string]bool
}

// NewRecord indexes a standing.
func NewRecord(standing *modelv1.Standing) *Record {
	r := &Record{standing, setOf(standing.GetBegun()), setOf(standing.GetUnfinished()), map[string]bool{}}
	for _, owed := range standing.GetOwed() {
		if owed.GetOperation() == "start" {
			r.owesStart[owed.GetOwner()] = true
		}
	}
	return r
}

func setOf(members []string) map[string]bool {
	set := make(map[string]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}

// State returns the last state that a node entered.
func (r *Record) State(node string) modelv1.NodeState { return max(initial, r.GetStates()[node]) }

// HasBegun reports whether one of an owner's duties may have begun, and has not been undone.
func (r *Record) HasBegun(owner string, duty Duty) bool { return r.begun[duty.ID(owner)] }

// HasFailed reports whether its latest attempt did not succeed.
func (r *Record) HasFailed(owner string, duty Duty) bool {
	return len(r.unfinished) > 0 && r.unfinished[duty.ID(owner)]
}

// did reports whether an operation has succeeded, and has not been undone.
func (r *Record) did(owner string, a action) bool {
	id := stepID(owner, a, action{})
	return r.begun[id] && !r.unfinished[id]
}

// neverStarted reports whether a change gave a node a start and stopped before it, so that there is nothing to stop.
func (r *Record) neverStarted(node string, start action) bool {
	return r.owesStart[node] && start.exists() && !r.begun[stepID(node, start, action{})]
}

// revisionOf returns the revision that the first of some ids is listed under.
func (r *Record) revisionOf(ids ...string) uint32 {
	for _, id := range ids {
		if revision, ok := r.GetRevisions()[id]; ok {
			return revision
		}
	}
	return r.GetRevision()
}

// EditionOf returns the edition of the first id that has a revision of its own, or else the latest.
func (r *Record) EditionOf(ids ...string) *modelv1.Edition {
	return r.GetEditions()[r.revisionOf(ids...)]
}

// revisionOfStep returns the revision whose files a vertex runs with.
func (r *Record) revisionOfStep(v *vertex) uint32 {
	return r.revisionOf(stepID(v.owner(), v.action, action{}), v.owner())
}

// assignRevisions has each operation of a planner run with the files of its own revision.
func (r *Record) assignRevisions(p *planner) {
	for v := range p.operations() {
		v.revision = r.revisionOfStep(v)
	}
}

// planner returns a planner of the standing model, in which each node has the
// machine or the provider that its own revision gave it.
func (r *Record) planner() *planner {
	p := newPlanner(r.GetModel(), nil, nil)
	p.lenient = true
	use := func(edition *modelv1.Edition) { p.pkg, p.options = edition.GetPackage(), edition.GetOptions() }
	for _, node := range p.model.GetNodes() {
		use(r.EditionOf(node.GetId()))
		if backing := p.serve(node); backing != nil {
			p.backings[node.GetId()] = backing
		}
	}
	use(r.EditionOf())
	// Each revision has been checked, and their mixture must come down whatever it is.
	p.diagnostics = diag.List{}
	return p
}

// arrange makes both graphs of a standing model, and reports whether they can run.
func (p *planner) arrange() bool {
	if !p.orderBoth() || !p.findBases() {
		return false
	}
	for v := range p.operations() {
		v.placement = p.place(v, &diag.List{})
	}
	p.orderLateHosts()
	return p.diagnostics.Errors() == 0
}

// workspaces returns the working directories in which steps run with the files of a standing revision.
func (r *Record) workspaces(l *layout, needed map[uint32]map[address.Queue]bool) []*modelv1.Workspace {
	var workspaces []*modelv1.Workspace
	for _, revision := range slices.Sorted(maps.Keys(needed)) {
		for _, workspace := range l.workspaces(needed[revision], r.GetEditions()[revision].GetPackage()) {
			workspace.Revision = revision
			workspaces = append(workspaces, workspace)
		}
	}
	return workspaces
}

// allWorkspaces returns those that some steps need, and the latest revision's on every queue that is in use.
func (r *Record) allWorkspaces(l *layout, steps []*modelv1.Step) []*modelv1.Workspace {
	needed := queuesByRevision(steps, anyStep)
	needed[r.GetRevision()] = l.used
	return r.workspaces(l, needed)
}

func anyStep(*modelv1.Step) bool { return true }

// queuesByRevision returns the queues that steps run on, by the revision that they run with.
func queuesByRevision(steps []*modelv1.Step, which func(*modelv1.Step) bool) map[uint32]map[address.Queue]bool {
	queues := map[uint32]map[address.Queue]bool{}
	for _, s := range steps {
		if queue := s.GetPlacement().GetQueue(); queue != nil && which(s) {
			if queues[s.GetRevision()] == nil {
				queues[s.GetRevision()] = map[address.Queue]bool{}
			}
			queues[s.GetRevision()][address.QueueOf(queue)] = true
		}
	}
	return queues
}
