package plan

import (
	"cmp"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

func relationshipReason(r *modelv1.Relationship) *reason {
	return &reason{rule: modelv1.WaitRule_WAIT_RULE_RELATIONSHIP, subject: r.GetId(), at: r.GetRange()}
}

// linkRelationships adds add_target and add_source, which run once both ends have started.
func (p *planner) linkRelationships() {
	for _, r := range p.model.GetRelationships() {
		p.attach(r)
		p.mount(r)
		builtIn := len(p.links[r.GetId()])
		p.link(r, r.GetSource(), "add_target", "remove_target")
		p.link(r, r.GetTarget(), "add_source", "remove_source")
		links := p.links[r.GetId()]
		for i, first := range links[:builtIn] {
			for _, later := range links[i+1:] {
				later.waitFor(first, relationshipReason(r))
			}
		}
	}
}

func (p *planner) link(r *modelv1.Relationship, from, add, remove string) {
	do, undo := p.relationshipAction(r, add), p.relationshipAction(r, remove)
	if do.exists() || undo.exists() {
		p.addLink(r, from, do, undo)
	}
}

func (p *planner) addLink(r *modelv1.Relationship, from string, do, undo action) *vertex {
	v := &vertex{
		id: stepID(r.GetId(), do, undo), node: p.topology.Node(from), state: started,
		relationship: r, phase: phaseLink, action: do, undo: undo,
	}
	if isOutside(v.node) {
		v.node, v.guest = p.topology.Node(r.GetSource()), p.guestOf(r)
	}
	for _, end := range []string{r.GetSource(), r.GetTarget()} {
		up := p.lifecycles[end].enters[started]
		v.waitFor(up, relationshipReason(r))
		up.followers = append(up.followers, v)
	}
	p.links[r.GetId()] = append(p.links[r.GetId()], v)
	p.deploy = append(p.deploy, v)
	return v
}

// waitForStates applies each relationship's state_wait.
func (p *planner) waitForStates() {
	for _, r := range p.model.GetRelationships() {
		if p.endsOutside(r) || !p.extent.weaves(r.GetSource()) && len(r.GetStateWaits().GetWaits()) == 0 {
			continue
		}
		for _, wait := range stateWaitsOf(r) {
			// No node leaves started, and every node has reached initial.
			if wait.GetReaches() == started || wait.GetWaitOther() == initial {
				continue
			}
			held, other := ends(r, wait)
			why := stateWaitReason(r, wait)
			if r.GetLate() {
				p.waitLate(r, why)
				continue
			}
			p.lifecycles[held].leaves[wait.GetReaches()].waitFor(p.lifecycles[other].enters[wait.GetWaitOther()], why)
			p.waitAcrossSubstitutes(r, held, p.lifecycles[other].enters[wait.GetWaitOther()], why)
		}
	}
}

func stateWaitsOf(r *modelv1.Relationship) []*modelv1.StateWait {
	if r.GetStateWaits() == nil {
		return []*modelv1.StateWait{{Node: modelv1.End_END_SOURCE, Reaches: initial, WaitOther: started}}
	}
	return r.GetStateWaits().GetWaits()
}

func stateWaitReason(r *modelv1.Relationship, wait *modelv1.StateWait) *reason {
	why := relationshipReason(r)
	why.stateWait, why.at = wait, cmp.Or(wait.GetRange(), r.GetRange())
	return why
}

// ends returns the node that a wait holds up, and the one that it waits for.
func ends(r *modelv1.Relationship, wait *modelv1.StateWait) (held, other string) {
	if wait.GetNode() == modelv1.End_END_TARGET {
		return r.GetTarget(), r.GetSource()
	}
	return r.GetSource(), r.GetTarget()
}

// waitForStorage holds a hosted node until its host's storage has started and is attached.
func (p *planner) waitForStorage() {
	attachments := map[string][]*modelv1.Relationship{}
	for _, r := range p.model.GetRelationships() {
		if schema.Derives(p.model.GetTypes().GetRelationship(), r.GetType(), normative.AttachesTo) {
			attachments[r.GetSource()] = append(attachments[r.GetSource()], r)
		}
	}
	for _, node := range p.model.GetNodes() {
		first := p.lifecycles[node.GetId()].enters[creating]
		for _, r := range attachments[p.topology.Host(node.GetId()).GetId()] {
			if r.GetTarget() == node.GetId() {
				continue
			}
			why := &reason{rule: modelv1.WaitRule_WAIT_RULE_STORAGE, subject: r.GetId(), at: r.GetRange()}
			first.waitFor(p.lifecycles[r.GetTarget()].enters[started], why)
			for _, attach := range p.links[r.GetId()] {
				first.waitFor(attach, why)
			}
		}
	}
}
