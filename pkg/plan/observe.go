package plan

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

const (
	observeInterface = "Observe"
	readOperation    = "read"
)

// readAction returns what reads a node, if it is marked "observe".
func (p *planner) readAction(node *modelv1.Node) action {
	if !topology.IsObserved(node) {
		return action{}
	}
	if own := p.findAction(node.GetInterfaces(), p.model.GetTypes().GetNode()[node.GetType()], observeInterface, readOperation); own.exists() {
		return own
	}
	return p.dockerAction(node, readOperation)
}

// waitForMakers holds an observed node until what it is hosted on or bound to
// has started, whatever its state_wait says: before that it may not exist.
func (p *planner) waitForMakers() {
	types := p.model.GetTypes().GetRelationship()
	for _, r := range p.model.GetRelationships() {
		if topology.IsObserved(p.topology.Node(r.GetSource())) && r.GetStateWaits() != nil &&
			(schema.Derives(types, r.GetType(), normative.HostedOn) || schema.Derives(types, r.GetType(), normative.BindsTo)) {
			why := relationshipReason(r)
			why.stateWait = &modelv1.StateWait{Range: r.GetRange(), Node: modelv1.End_END_SOURCE, Reaches: initial, WaitOther: started}
			p.lifecycles[r.GetSource()].enters[creating].waitFor(p.lifecycles[r.GetTarget()].enters[started], why)
		}
	}
}

// noteObserver remembers v if it reads an observed node.
func (f *dataflow) noteObserver(v *vertex) {
	if v.phase == phaseCreate && v.action.name == readOperation {
		f.observers[v.node.GetId()] = v
	}
}

// withObserver adds the step that reads the owner of an attribute, since that
// may set any of them by name, with no mapping to say so.
func (f *dataflow) withObserver(r *modelv1.Reference, setters []*setter) []*setter {
	v := f.observers[r.GetOwner()]
	if v == nil || r.GetCapability() != "" || r.GetOperation() != "" || slices.Contains([]string{"tosca_id", "tosca_name", "state"}, r.GetName()) ||
		f.topology.Model().GetTypes().GetNode()[v.node.GetType()].GetAttributes()[r.GetName()] == nil {
		return setters
	}
	return append(slices.Clip(setters), &setter{vertex: v, attribute: topology.AttributeOf(r)})
}
