package plan

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const bindOperation = "bind"

// lateness is what the planner keeps of requirements that are fulfilled during the run.
type lateness struct {
	requirements map[string][]*modelv1.LateRequirement // by source
	// hosts has, by source, the binding step of each host that is yet to be chosen.
	hosts  map[string]*vertex
	guests []*vertex
}

func newLateness(model *modelv1.Model) lateness {
	l := lateness{requirements: map[string][]*modelv1.LateRequirement{}, hosts: map[string]*vertex{}}
	for _, r := range model.GetLate() {
		l.requirements[r.GetSource()] = append(l.requirements[r.GetSource()], r)
	}
	return l
}

// bindingVertices returns a node's binding steps. Those that are decided stay in
// the plan, as the record of what the run did.
func (p *planner) bindingVertices(node *modelv1.Node) []*vertex {
	var vertices []*vertex
	for _, r := range p.late.requirements[node.GetId()] {
		v := &vertex{id: r.GetId() + ":" + bindOperation, binds: r}
		if r.GetHosting() && !r.GetDecided() && !p.isCompute(node) {
			p.late.hosts[node.GetId()] = v
		}
		vertices = append(vertices, v)
	}
	return vertices
}

// lateHost returns the binding step that will choose a node's host, or nil.
func (p *planner) lateHost(node *modelv1.Node) *vertex { return p.late.hosts[node.GetId()] }

// waitForHost holds an operation until its host is chosen. A teardown has
// nothing to undo on a host that never was.
func (v *vertex) waitForHost(binding *vertex) {
	if v.undoes == nil {
		v.waitFor(binding, &reason{rule: modelv1.WaitRule_WAIT_RULE_LATE_HOST, subject: binding.binds.GetId(), at: binding.binds.GetRange()})
	}
}

// orderLateHosts takes in the waits that placing operations on such hosts has added.
func (p *planner) orderLateHosts() {
	if len(p.late.hosts) > 0 {
		p.order(&p.deploy)
	}
}

// runsWithSource reports whether a relationship's target may be past the place of its side's operations.
func (p *planner) runsWithSource(r *modelv1.Relationship) bool {
	return r.GetLate() || p.endsOutside(r) || p.extent.isRunning(r.GetTarget())
}

// guestVertices returns an operation of the targets that a node got during the
// run, from outside, or in a change that keeps them. They may be past its place by then, so it runs with the source's.
func (p *planner) guestVertices(source *modelv1.Node, name string, phase phase) []*vertex {
	var vertices []*vertex
	for _, r := range p.topology.Outgoing(source.GetId()) {
		if !p.runsWithSource(r) {
			continue
		}
		if do := p.relationshipAction(r, name); do.exists() {
			vertices = append(vertices, &vertex{
				id: stepID(r.GetId(), do, action{}), relationship: r, phase: phase, action: do, guest: p.guestOf(r),
			})
		}
	}
	p.late.guests = append(p.late.guests, vertices...)
	return vertices
}

// waitForTargetsOfGuests keeps each of those operations from running sooner than
// it would have in the target's own lifecycle.
func (p *planner) waitForTargetsOfGuests() {
	for _, v := range p.late.guests {
		p.waitForTargetOf(v)
	}
}

func (p *planner) waitForTargetOf(guest *vertex) {
	state := created
	if guest.phase == phasePostConfigure {
		state = configured
	}
	guest.waitFor(p.lifecycles[guest.relationship.GetTarget()].enters[state], relationshipReason(guest.relationship))
}

// waitLate applies a state_wait of a relationship that was made during the run.
// Its target did not know of it, and is not held up: the processor has warned of that.
func (p *planner) waitLate(r *modelv1.Relationship, why *reason) {
	wait := why.stateWait
	if wait.GetNode() == modelv1.End_END_TARGET {
		return
	}
	source := p.lifecycles[r.GetSource()]
	held := source.leaves[wait.GetReaches()]
	if wait.GetReaches() == initial {
		held = source.enters[creating] // after the binding steps
	}
	held.waitFor(p.lifecycles[r.GetTarget()].enters[wait.GetWaitOther()], why)
}
