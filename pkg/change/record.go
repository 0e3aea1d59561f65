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
	*plan.Record
	// stored has the attributes that were set at run time.
	stored map[topology.Attribute]*modelv1.Value
}

func newRecord(standing *modelv1.Standing) *record {
	r := &record{plan.NewRecord(standing), make(map[topology.Attribute]*modelv1.Value, len(standing.GetAttributes()))}
	for _, assignment := range standing.GetAttributes() {
		r.stored[topology.AttributeOf(assignment.GetTarget())] = assignment.GetValue()
	}
	return r
}

func (r *record) state(node *modelv1.Node) modelv1.NodeState {
	if node.GetOrigin() != nil {
		return started
	}
	return r.State(node.GetId())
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
