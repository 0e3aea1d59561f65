package diagram

import (
	"cmp"
	"path"

	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// OfModel draws node instances. A status, which may be nil, colours them.
func OfModel(model *modelv1.Model, status *modelv1.Status) *Diagram {
	d := newDiagram()
	for _, node := range model.GetNodes() {
		d.named[node.GetId()] = d.add(instanceBox(node))
	}
	for _, node := range model.GetNodes() {
		d.named[node.GetId()].within = d.named[node.GetInside()]
	}
	for _, r := range model.GetRelationships() {
		d.arrows = append(d.arrows, arrow{d.named[r.GetSource()], d.named[r.GetTarget()], r.GetRequirement(), hosts(model.GetTypes(), r.GetType())})
	}
	for _, late := range model.GetLate() {
		if !late.GetDecided() {
			d.leaveOpen(d.named[late.GetSource()], late.GetRequirement(), "", "chosen during the run")
		}
	}
	d.paint(status)
	return d.arrange()
}

func instanceBox(node *modelv1.Node) *box {
	b := &box{name: node.GetId(), nodeType: node.GetType()}
	switch from := node.GetOrigin(); {
	case node.GetSubstitute() != nil:
		b.kind, b.note = substituted, "substituted by "+path.Base(node.GetSubstitute().GetTemplate())
	case from.GetDeployment() != "":
		b.kind, b.note = outside, "offered by "+from.GetDeployment()
	case from.GetResource() != "":
		b.kind, b.note = outside, "resource "+from.GetResource()
	case from != nil:
		b.kind, b.note = open, "to be selected"
	}
	return b
}

// paint shows each node's state or, if one of its operations has gone wrong, that operation's.
func (d *Diagram) paint(status *modelv1.Status) {
	troubles := map[string]string{}
	for _, step := range status.GetSteps() {
		if state := step.GetState(); state == modelv1.StepState_STEP_STATE_FAILED || state == modelv1.StepState_STEP_STATE_UNKNOWN {
			troubles[step.GetNode()] = step.GetOperation() + " " + export.Name(state)
		}
	}
	for _, node := range status.GetNodes() {
		b := d.named[node.GetId()]
		if b == nil {
			// A change has yet to remove it, and the model no longer has it.
			b = d.add(&box{name: node.GetId(), nodeType: node.GetType(), note: "to be removed"})
		}
		if b.apart() {
			continue
		}
		state := cmp.Or(node.GetCustomState(), export.Name(node.GetState()))
		b.colour = stateColour(node.GetState())
		if trouble := troubles[node.GetId()]; trouble != "" {
			state, b.colour = trouble, failedColour()
		}
		if b.note != "" {
			b.note += ", "
		}
		b.note += state
	}
}
