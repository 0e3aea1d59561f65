package plan

import (
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// record indexes what stands.
type record struct {
	*modelv1.Standing
	begun, unfinished map[string]bool
	// owesStart has the nodes whose start a superseded change had still to run.
	owesStart map[string]bool
}

func newRecord(standing *modelv1.Standing) *record {
	r := &record{standing, setOf(standing.GetBegun()), setOf(standing.GetUnfinished()), map[string]bool{}}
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

// state is the last state that a node entered.
func (r *record) state(node string) modelv1.NodeState { return max(initial, r.GetStates()[node]) }

// did reports whether an operation has succeeded, and has not been undone.
func (r *record) did(owner string, a action) bool {
	id := stepID(owner, a, action{})
	return r.begun[id] && !r.unfinished[id]
}

// neverStarted reports whether a change gave a node a start and stopped before it, so that there is nothing to stop.
func (r *record) neverStarted(node string, start action) bool {
	return r.owesStart[node] && start.exists() && !r.begun[stepID(node, start, action{})]
}

// revisionOf returns the revision that the first of some ids is listed under.
func (r *record) revisionOf(ids ...string) uint32 {
	for _, id := range ids {
		if revision, ok := r.GetRevisions()[id]; ok {
			return revision
		}
	}
	return r.GetRevision()
}

// revisionOfStep returns the revision whose files a vertex runs with.
func (r *record) revisionOfStep(v *vertex) uint32 {
	return r.revisionOf(stepID(v.owner(), v.action, action{}), v.owner())
}

// planner returns a planner of the standing model, in which each node has the
// machine or the provider that its own revision gave it.
func (r *record) planner() *planner {
	p := newPlanner(r.GetModel(), nil, nil)
	p.lenient = true
	use := func(revision uint32) {
		p.pkg, p.options = r.GetEditions()[revision].GetPackage(), r.GetEditions()[revision].GetOptions()
	}
	for _, node := range p.model.GetNodes() {
		use(r.revisionOf(node.GetId()))
		if backing := p.serve(node); backing != nil {
			p.backings[node.GetId()] = backing
		}
	}
	use(r.GetRevision())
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
func (r *record) workspaces(l *layout, needed map[uint32]map[address.Queue]bool) []*modelv1.Workspace {
	var workspaces []*modelv1.Workspace
	for _, revision := range slices.Sorted(maps.Keys(needed)) {
		for _, workspace := range l.workspaces(needed[revision], r.GetEditions()[revision].GetPackage()) {
			workspace.Revision = revision
			workspaces = append(workspaces, workspace)
		}
	}
	return workspaces
}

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
