package engine

import (
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// customState returns the state of a node or a relationship, if a workflow has
// set one that is not in a node's lifecycle and nothing has replaced it.
func (d *Deployment) customState(owner string) string {
	was := owner
	if d.change != nil {
		was, _ = d.origin(owner)
	}
	state := d.customEarlier[was]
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

func (s *survey) customStates() map[string]string {
	owners := slices.Collect(maps.Keys(s.schedule.ofNode))
	for owner := range s.customEarlier {
		if s.change != nil {
			owner, _ = s.survivor(owner)
		}
		owners = append(owners, owner)
	}
	states := map[string]string{}
	for _, owner := range owners {
		if state := s.customState(owner); state != "" {
			states[owner] = state
		}
	}
	return states
}
