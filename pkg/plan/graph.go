package plan

import (
	"cmp"
	"fmt"
	"iter"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// vertex is a step in the making: a milestone, an operation, or neither. One
// that is neither is a joint. It keeps a place in the order, such as that of an
// operation with no implementation, and is left out of the plan.
type vertex struct {
	id        string
	node      *modelv1.Node
	state     modelv1.NodeState // of the node, once it is here
	milestone bool
	waits     []edge

	relationship *modelv1.Relationship
	phase        phase
	action       action
	placement    *modelv1.Placement
	share        modelv1.Share
	// isCall is set for a call of a defined function, whose node stands for the call.
	isCall bool
	// guest is set where the action is another node's, run in this one's lifecycle.
	guest *modelv1.Node
	// backing is set where Tutti itself gives a Compute node its machine.
	backing *modelv1.Backing
	// binds is set for a binding step, which has no action.
	binds *modelv1.LateRequirement

	// flow is set in the graph of an imperative workflow.
	flow *flow

	// settled stands for a node that a change leaves alone. It has no edges.
	settled bool
	// These are as in a step.
	former, bestEffort bool
	revision           uint32
	ifChanged          []*modelv1.Reference

	// undo takes the action's place in the teardown.
	undo action
	// undoes is set in a teardown: the vertex that this one mirrors.
	undoes *vertex
	// followers read best straight after this vertex.
	followers []*vertex
	// rank is the vertex's index in its graph.
	rank int
	// visit is how far sorting has come with the vertex.
	visit visit
}

// action is an implemented operation. The zero value does nothing.
type action struct {
	iface, name string
	operation   *modelv1.Operation
}

func (a action) exists() bool { return a.operation != nil }

func (a action) String() string { return a.iface + "." + a.name }

// at is where the template gives the implementation.
func (a action) at() *modelv1.Range {
	return cmp.Or(a.operation.GetImplementation().GetRange(), a.operation.GetRange())
}

// edge makes one vertex wait for another.
type edge struct {
	on  *vertex
	why *reason // nil for the order of a node's own lifecycle
}

// reason is the rule behind an edge.
type reason struct {
	rule    modelv1.WaitRule
	subject string
	at      *modelv1.Range
	// stateWait is set where the rule is a relationship's state_wait.
	stateWait *modelv1.StateWait
	// mirrored marks a rule of the deployment that the teardown reverses.
	mirrored bool
	branch   modelv1.Branch
}

// isPlace reports whether the rule is just the place of a relationship's operation.
func (r *reason) isPlace() bool {
	return r.rule == modelv1.WaitRule_WAIT_RULE_RELATIONSHIP && r.stateWait == nil
}

func (v *vertex) waitFor(other *vertex, why *reason) {
	if !v.settled && !other.settled {
		v.waits = append(v.waits, edge{other, why})
	}
}

// owner is the id of the node or relationship whose operation the vertex is.
func (v *vertex) owner() string {
	if v.relationship != nil {
		return v.relationship.GetId()
	}
	return v.node.GetId()
}

// from is the node that the vertex's operation runs from.
func (v *vertex) from() *modelv1.Node { return cmp.Or(v.guest, v.node) }

// operations yields the vertices of both graphs that have something to run.
func (p *planner) operations() iter.Seq[*vertex] {
	return func(yield func(*vertex) bool) {
		for _, graph := range [][]*vertex{p.deploy, p.teardown} {
			for _, v := range graph {
				if v.action.exists() && !yield(v) {
					return
				}
			}
		}
	}
}

// subject names the vertex's owner as the template does, so that a message
// about it is the same for every instance.
func (v *vertex) subject() string {
	if v.relationship != nil {
		return fmt.Sprintf("requirement %q", v.relationship.GetRequirement())
	}
	return fmt.Sprintf("node %q", v.node.GetTemplate())
}
