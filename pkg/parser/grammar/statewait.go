package grammar

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// stateWaits reads Tutti's state_wait extension.
func (d *decoder) stateWaits(e entry) *modelv1.StateWaits {
	return &modelv1.StateWaits{Waits: listOf(d, d.stateWait)(e)}
}

func (d *decoder) stateWait(e entry) *modelv1.StateWait {
	w := &modelv1.StateWait{Range: e.Value.Range()}
	d.fields(e, "a state wait",
		required(into("node", &w.Node, d.end)),
		required(into("reaches", &w.Reaches, d.state)),
		required(into("wait_other", &w.WaitOther, d.state)),
	)
	return w
}

func (d *decoder) end(e entry) modelv1.End {
	if d.oneOf("source", "target")(e) == "target" {
		return modelv1.End_END_TARGET
	}
	return modelv1.End_END_SOURCE
}

func (d *decoder) state(e entry) modelv1.NodeState {
	states := []string{"initial", "creating", "created", "configuring", "configured", "starting", "started"}
	return modelv1.NodeState_NODE_STATE_INITIAL + modelv1.NodeState(slices.Index(states, d.oneOf(states...)(e)))
}
