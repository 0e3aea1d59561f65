package engine

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

const (
	initial  = modelv1.NodeState_NODE_STATE_INITIAL
	starting = modelv1.NodeState_NODE_STATE_STARTING
	started  = modelv1.NodeState_NODE_STATE_STARTED
	stopping = modelv1.NodeState_NODE_STATE_STOPPING
	stopped  = modelv1.NodeState_NODE_STATE_STOPPED
	deleting = modelv1.NodeState_NODE_STATE_DELETING
	deleted  = modelv1.NodeState_NODE_STATE_DELETED
)

// State returns how far a node has got. It is in an -ing state only if one of that
// state's operations may have begun, which is what a teardown needs to know.
func (d *Deployment) State(node string) modelv1.NodeState {
	switch {
	case d.graph.Node(node).GetSubtopology() != "":
		return d.transientState(node)
	case d.change != nil:
		return d.changingState(node)
	default:
		return d.advance(max(initial, d.earlier[node]), d.schedule.ofNode[node])
	}
}

// advance returns the state to which a node's steps have brought it from another.
func (d *Deployment) advance(reached modelv1.NodeState, steps []uint32) modelv1.NodeState {
	for _, index := range steps {
		planned := d.plan.GetSteps()[index]
		switch state := planned.GetState(); {
		case !plan.IsMilestone(planned) && d.schedule.imperative && d.began(index):
			reached = stateAfterCall(reached, state, d.schedule.steps[index].state == succeeded)
		case !plan.IsMilestone(planned) || d.schedule.steps[index].state != succeeded:
		case state == modelv1.NodeState_NODE_STATE_UNSPECIFIED:
		case len(d.during(state, steps)) > 0 && !slices.ContainsFunc(d.during(state, steps), d.began):
		case d.schedule.imperative:
			reached = state
		default:
			reached = max(reached, state)
		}
	}
	return reached
}

// during returns those of a node's steps that are operations in a state.
func (d *Deployment) during(state modelv1.NodeState, steps []uint32) (operations []uint32) {
	for _, index := range steps {
		if planned := d.plan.GetSteps()[index]; !plan.IsMilestone(planned) && planned.GetState() == state {
			operations = append(operations, index)
		}
	}
	return operations
}

// changingState follows a node down through its former steps, and up through the others.
func (d *Deployment) changingState(node string) modelv1.NodeState {
	switch kind := d.change.coming[node].GetKind(); {
	case kind == added:
		return max(initial, d.builtState(node))
	case kind == replaced && d.renewed(node):
		return d.builtState(node)
	case d.change.leaving[node] != nil && d.takenDown(node):
		return deleted
	}
	reached, steps := max(initial, d.earlier[node]), d.change.up[node]
	// Milestones pass where nothing runs, so only operations count on the way down.
	all := slices.Concat(d.change.down[node], steps)
	if stops := d.during(stopping, all); slices.ContainsFunc(stops, d.began) {
		if reached = stopping; d.allDone(stops) {
			reached = stopped
		}
	}
	if slices.ContainsFunc(d.during(deleting, d.change.down[node]), d.began) {
		return deleting
	}
	if d.change.leaving[node] != nil {
		return reached
	}
	return d.resumedState(reached, steps, d.allDone(d.during(stopping, all)))
}

// resumedState returns the state of a node that stays. Only a stop or a start takes it out of started.
func (d *Deployment) resumedState(reached modelv1.NodeState, steps []uint32, stopOver bool) modelv1.NodeState {
	starts := d.during(starting, steps)
	switch {
	case reached < started:
		// A restart's milestones on the way down pass before its stop has begun.
		return d.advance(reached, slices.DeleteFunc(slices.Clone(steps), func(index uint32) bool { return d.plan.GetSteps()[index].GetState() > started }))
	case slices.ContainsFunc(starts, d.began) && !d.allDone(starts):
		return starting
	case stopOver && d.allDone(starts) && (len(starts) > 0 || d.advance(initial, steps) >= started && d.allDone(steps)):
		return started
	default:
		return reached
	}
}

// builtState returns how far a node's new life has got.
func (d *Deployment) builtState(node string) modelv1.NodeState {
	switch steps := d.change.up[node]; {
	case d.change.leaving[node] != nil && !d.takenDown(node):
		return initial
	case len(steps) == 0:
		return started
	default:
		return d.advance(initial, steps)
	}
}

func (d *Deployment) began(index uint32) bool {
	attempt := d.schedule.attempts[index]
	return attempt.GetStarts() > 0 || attempt.GetState() == skipped
}

// stateAfterCall returns a node's state once a workflow has called the lifecycle
// operation that runs in the state during. A teardown goes by it, so it must hold
// whether or not the workflow sets states.
func stateAfterCall(before, during modelv1.NodeState, succeeded bool) modelv1.NodeState {
	exists := before != modelv1.NodeState_NODE_STATE_INITIAL && before != modelv1.NodeState_NODE_STATE_DELETED
	builds := during == modelv1.NodeState_NODE_STATE_STARTING && before != modelv1.NodeState_NODE_STATE_STARTED ||
		during == modelv1.NodeState_NODE_STATE_CREATING && (!exists || before == during)
	undoes := exists && (during == modelv1.NodeState_NODE_STATE_STOPPING || during == modelv1.NodeState_NODE_STATE_DELETING)
	switch {
	case succeeded && (builds || undoes):
		return during + 1
	case builds:
		return during
	default:
		return before
	}
}

// transientState is [Deployment.State] for a node of a subtopology, which may come
// and go more than once: the last state that it entered, not the furthest.
func (d *Deployment) transientState(node string) modelv1.NodeState {
	reached := max(modelv1.NodeState_NODE_STATE_INITIAL, d.earlier[node])
	steps := d.schedule.ofNode[node]
	for i, index := range steps {
		planned := d.plan.GetSteps()[index]
		if !plan.IsMilestone(planned) || d.schedule.steps[index].state != succeeded {
			continue
		}
		if i+1 < len(steps) {
			if next := d.plan.GetSteps()[steps[i+1]]; !plan.IsMilestone(next) && next.GetState() == planned.GetState() && !d.began(steps[i+1]) {
				continue
			}
		}
		reached = planned.GetState()
	}
	return reached
}
