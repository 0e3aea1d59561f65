package change

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

const (
	initial    = modelv1.NodeState_NODE_STATE_INITIAL
	created    = modelv1.NodeState_NODE_STATE_CREATED
	configured = modelv1.NodeState_NODE_STATE_CONFIGURED
	started    = modelv1.NodeState_NODE_STATE_STARTED
	stopping   = modelv1.NodeState_NODE_STATE_STOPPING
	deleting   = modelv1.NodeState_NODE_STATE_DELETING
	deleted    = modelv1.NodeState_NODE_STATE_DELETED
)

// record answers questions about how far earlier runs came.
type record struct {
	*modelv1.Standing
	begun, unfinished map[string]bool
	// stored has the attributes that were set at run time.
	stored map[topology.Attribute]*modelv1.Value
}

func newRecord(standing *modelv1.Standing) *record {
	r := &record{
		Standing:   standing,
		begun:      setOf(standing.GetBegun()),
		unfinished: setOf(standing.GetUnfinished()),
		stored:     make(map[topology.Attribute]*modelv1.Value, len(standing.GetAttributes())),
	}
	for _, assignment := range standing.GetAttributes() {
		r.stored[topology.AttributeOf(assignment.GetTarget())] = assignment.GetValue()
	}
	return r
}

func setOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

func (r *record) state(node *modelv1.Node) modelv1.NodeState {
	if node.GetOrigin() != nil {
		return started
	}
	return max(initial, r.GetStates()[node.GetId()])
}

func (r *record) exists(node *modelv1.Node) bool {
	state := r.state(node)
	return node != nil && state != initial && state != deleted
}

// hasPassed reports whether a node's state lies beyond the operations of a role.
func (r *record) hasPassed(node *modelv1.Node, role string) bool {
	switch state := r.state(node); role {
	case roleCreate, roleRead:
		return state >= created
	case roleStart:
		return state == started || state == stopping
	default:
		return state >= configured
	}
}

func stepID(owner string, duty plan.Duty) string {
	return owner + ":" + duty.Interface + "." + duty.Name
}

func (r *record) hasBegun(owner string, duty plan.Duty) bool { return r.begun[stepID(owner, duty)] }

func (r *record) hasFailed(owner string, duty plan.Duty) bool {
	return len(r.unfinished) > 0 && r.unfinished[stepID(owner, duty)]
}

// editionOf returns the edition of the first id that has a revision of its own, or else the latest.
func (r *record) editionOf(ids ...string) *modelv1.Edition {
	for _, id := range ids {
		if revision, ok := r.GetRevisions()[id]; ok {
			return r.GetEditions()[revision]
		}
	}
	return r.GetEditions()[r.GetRevision()]
}
