package engine

import (
	"maps"
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// begun returns the operations that this run or an earlier one may have begun,
// without the additions of relationships that a workflow has since removed.
func (d *Deployment) begun() map[string]bool {
	begun := map[string]bool{}
	for _, id := range d.begunEarlier {
		begun[id] = true
	}
	for _, index := range slices.Sorted(maps.Keys(d.schedule.attempts)) {
		step := d.plan.GetSteps()[index]
		if d.began(index) {
			begun[plan.BareID(step)] = true
		}
		if end, removes := strings.CutPrefix(step.GetOperation(), "remove_"); removes && d.schedule.steps[index].state == succeeded {
			delete(begun, step.GetRelationship()+":"+step.GetInterface()+".add_"+end)
		}
	}
	return begun
}

// customState returns the state of a node or a relationship, if a workflow has
// set one that is not in a node's lifecycle and nothing has replaced it.
func (d *Deployment) customState(owner string) string {
	state := d.customEarlier[owner]
	for _, index := range d.schedule.ofNode[owner] {
		switch step := d.plan.GetSteps()[index]; {
		case !plan.IsMilestone(step) || d.schedule.steps[index].state != succeeded:
		case step.GetState() != modelv1.NodeState_NODE_STATE_UNSPECIFIED:
			state = ""
		case step.GetSetState() != "":
			state = step.GetSetState()
		}
	}
	return state
}

func (d *Deployment) customStates() map[string]string {
	states := map[string]string{}
	for _, owner := range slices.AppendSeq(slices.Collect(maps.Keys(d.customEarlier)), maps.Keys(d.schedule.ofNode)) {
		if state := d.customState(owner); state != "" {
			states[owner] = state
		}
	}
	return states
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
