package plan

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// mirror returns the teardown of a deploy graph: the same vertices backwards,
// with each edge reversed and each operation replaced by what undoes it.
func mirror(deploy []*vertex) []*vertex {
	teardown := make([]*vertex, len(deploy))
	for i, v := range deploy {
		teardown[i] = mirrorVertex(v)
	}
	for _, v := range slices.Backward(deploy) {
		for _, wait := range v.waits {
			why := wait.why
			if why != nil {
				reversed := *why
				reversed.mirrored = true
				why = &reversed
			}
			teardown[wait.on.rank].waitFor(teardown[v.rank], why)
		}
	}
	slices.Reverse(teardown)
	return teardown
}

func mirrorVertex(v *vertex) *vertex {
	m := &vertex{node: v.node, guest: v.guest, backing: v.backing, relationship: v.relationship, phase: -v.phase, action: v.undo, undoes: v}
	m.state, m.milestone = mirrorState(v)
	switch {
	case m.milestone:
		m.id = milestoneID(m.node, m.state)
	case m.action.exists():
		m.id = stepID(m.owner(), m.action, action{})
	default:
		m.id = v.id + ":undone"
	}
	return m
}

// mirrorState returns the state that a node is in where its teardown passes v,
// and whether it enters the state there. Nothing undoes configuring: a node
// goes back through those states as a stopped one.
func mirrorState(v *vertex) (state modelv1.NodeState, entered bool) {
	switch {
	case v.phase == phaseLink, isOutside(v.node):
		return started, false
	case v.phase == phaseStart:
		return stopping, false
	case v.phase == phaseCreate:
		return deleting, false
	case !v.milestone:
		return stopped, false
	}
	switch v.state {
	case started:
		return stopping, true
	case starting:
		return stopped, true
	case created:
		return deleting, true
	case creating:
		return deleted, true
	case initial:
		return deleted, false
	default:
		return stopped, false
	}
}

// limitTo drops the operations that have nothing to undo. Their vertices stay,
// so that the order still holds through them.
func limitTo(progress *Record, teardown []*vertex) {
	for _, v := range teardown {
		if v.undoes == nil && v.flow != nil {
			// A workflow's own calls stand, unless they are for a substitute that was never begun.
			if v.flow.standsFor != "" && progress.State(v.flow.standsFor) <= initial {
				v.action = action{}
			}
			continue
		}
		if v.node.GetSubtopology() != "" {
			continue // It may have to come up, and go, once more.
		}
		if v.action.exists() && !mayHaveBegun(progress, v.undoes) {
			v.action = action{}
		}
		if v.phase == -phaseLink {
			v.state = progress.State(v.node.GetId())
		}
	}
}

// mayHaveBegun reports whether a deploy run came to a vertex.
func mayHaveBegun(progress *Record, v *vertex) bool {
	switch state := progress.State(v.node.GetId()); {
	case state == deleted && v.backing != nil:
		return progress.begun[v.id] // A workflow that deletes a node leaves its machine.
	case v.phase != phaseLink && state == deleted, v.phase == phaseStart && state >= stopped:
		return false // A workflow or a change has undone it.
	case v.phase == phaseStart && progress.neverStarted(v.node.GetId(), v.action):
		return false
	case v.phase != phaseLink && state > v.state:
		return true
	case v.action.exists():
		return progress.begun[v.id]
	default:
		return v.phase == phaseLink &&
			progress.State(v.relationship.GetSource()) >= started && progress.State(v.relationship.GetTarget()) >= started
	}
}
