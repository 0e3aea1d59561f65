package plan

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// isOutside reports whether a node comes from the inventory.
func isOutside(node *modelv1.Node) bool { return node.GetOrigin() != nil }

// ownsCompute reports whether a node is a Compute that this deployment has to back.
func (p *planner) ownsCompute(node *modelv1.Node) bool { return p.isCompute(node) && !isOutside(node) }

// weaveOutside gives a node from outside the one state that it ever has.
func (p *planner) weaveOutside(node *modelv1.Node) {
	up := &vertex{id: milestoneID(node, started), node: node, state: started, milestone: true}
	var l lifecycle
	for state := range l.enters {
		l.enters[state] = up
	}
	p.lifecycles[node.GetId()], p.deploy = &l, append(p.deploy, up)
}

// endsOutside reports whether a relationship's target has started before the run
// does. It satisfies every wait, and its side's operations go with the source's.
func (p *planner) endsOutside(r *modelv1.Relationship) bool {
	return isOutside(p.topology.Node(r.GetTarget()))
}

// guestOf returns the node from whose host the target's side of a relationship runs.
// It is nil, which leaves that to the source, if the target is from outside and
// nothing is known of its host.
func (p *planner) guestOf(r *modelv1.Relationship) *modelv1.Node {
	target := p.topology.Node(r.GetTarget())
	if isOutside(target) && !p.isCompute(target) && target.GetOrigin().GetHost() == "" {
		return nil
	}
	return target
}

// guestFor is guestOf for an operation of a relationship's target side, and nil for any other.
func (p *planner) guestFor(r *modelv1.Relationship, operation string) *modelv1.Node {
	if r == nil || !slices.Contains([]string{"pre_configure_target", "post_configure_target", "add_source", "remove_source"}, operation) {
		return nil
	}
	return p.guestOf(r)
}

// refuseUnreachable keeps what is meant for a node from outside off the user's own machine.
func refuseUnreachable(v *vertex, base *modelv1.Node, at *modelv1.Range, diagnostics *diag.List) {
	diagnostics.Errorf(diag.UnbackedCompute, at, "%s of %s would run on %q from the inventory, where no agent is known",
		v.action, v.subject(), base.GetOrigin().GetResource()).
		Hintf("choose a Compute that a deployment offers, or say operation_host: ORCHESTRATOR")
}

// Hosts returns a function that gives the host whose agent runs a node's
// operations, or "" if there is none. The model must have been planned.
func Hosts(model *modelv1.Model, options *modelv1.PlanOptions) func(*modelv1.Node) string {
	p := newPlanner(model, nil, options)
	p.serveAll()
	p.findBases()
	return func(node *modelv1.Node) string { return p.queueOf(node).Host }
}
