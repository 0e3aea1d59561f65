package plan

import (
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
)

// encloseSubstitutes puts the lifecycle of each inner node within that of the node
// which it stands in for: it begins after that one, and reaches each state before it.
func (p *planner) encloseSubstitutes() {
	for _, node := range p.model.GetNodes() {
		if node.GetSubstitute() == nil {
			continue
		}
		outer := p.lifecycles[node.GetId()]
		why := &reason{rule: modelv1.WaitRule_WAIT_RULE_SUBSTITUTION, subject: node.GetId(), at: node.GetRange()}
		for _, id := range node.GetSubstitute().GetNodes() {
			inner := p.lifecycles[id]
			inner.leaves[initial].waitFor(outer.enters[creating], why)
			for _, state := range [...]modelv1.NodeState{created, configured, started} {
				outer.enters[state].waitFor(inner.enters[state], why)
			}
		}
	}
}

// waitAcrossSubstitutes extends a relationship's state_wait, which holds up one node
// until another reaches a state, to the topologies at its ends.
func (p *planner) waitAcrossSubstitutes(r *modelv1.Relationship, held string, until *vertex, why *reason) {
	wait := why.stateWait
	// A source that waits for a started target was promised the whole substituted node.
	if len(r.GetThrough()) > 0 && r.GetMappedFrom() == "" && held == r.GetSource() && wait.GetWaitOther() == started {
		until = p.lifecycles[r.GetThrough()[0]].enters[started]
		p.lifecycles[held].leaves[wait.GetReaches()].waitFor(until, why)
	}
	if wait.GetReaches() != initial {
		p.holdInside(held, until, why)
	}
}

func (p *planner) holdInside(outer string, until *vertex, why *reason) {
	for _, id := range p.topology.Node(outer).GetSubstitute().GetNodes() {
		p.lifecycles[id].leaves[why.stateWait.GetReaches()].waitFor(until, why)
		p.holdInside(id, until, why)
	}
}

// checkSubstitutes refuses what a substitute leaves with no way to run.
func (p *planner) checkSubstitutes() {
	for _, node := range p.model.GetNodes() {
		// Its scripts would otherwise run on the orchestrator's machine.
		if host := p.topology.Host(node.GetId()); host.GetSubstitute() != nil && p.topology.Is(host, normative.Compute) {
			p.diagnostics.Errorf(diag.InvalidMapping, node.GetRange(), "node %q is hosted on %q, whose substitute does not say which of its nodes is the host",
				node.GetTemplate(), host.GetTemplate()).Relatedf(host.GetSubstitute().GetRange(), "map the capability here")
		}
	}
}
