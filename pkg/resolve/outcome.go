package resolve

import (
	"fmt"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func (p *problem) conclude(n *need) *resolutionv1.Outcome {
	if n.slot != nil {
		return &resolutionv1.Outcome{Result: &resolutionv1.Outcome_Binding{Binding: &resolutionv1.Binding{
			Target: n.slot.candidate.GetId(), Capability: n.slot.capability, Reason: p.reason(n), Allocation: n.allocation(),
		}}}
	}
	var list diag.List
	switch {
	case n.ask.demand.invalid != nil:
		part := n.ask.demand.invalid
		list.Errorf(diag.InvalidAllocation, n.GetRange(), "%s allocates %s of %s, which is not an amount", n, value.Describe(part.written), part.name).
			Hintf("an amount is an integer, a float or a scalar, from 0 to 2^63").Sensitive(value.Sensitive(part.written))
	case n.undecided && n.priority == optional:
		p.reportLimit(n, list.Warnf)
		return &resolutionv1.Outcome{Warning: list.All()[0]}
	case n.undecided:
		p.reportLimit(n, list.Errorf)
	case n.priority == optional:
		return &resolutionv1.Outcome{}
	case n.priority == named:
		target := n.ask.pools[0].scope.target
		why := p.explain(n, p.reject(n, target))
		list.Errorf(diag.UnsuitableTarget, n.GetRange(), "node %q cannot fulfil %s: %s", target.GetName(), n, why).
			Relatedf(target.GetRange(), "node %q is defined here", target.GetName()).Sensitive(why.sensitive)
	default:
		p.reportUnfulfilled(n, &list)
	}
	return &resolutionv1.Outcome{Result: &resolutionv1.Outcome_Failure{Failure: list.All()[0]}}
}

func (n *need) String() string {
	if n.GetName() == "" {
		return fmt.Sprintf("node %q", n.source.GetName())
	}
	return fmt.Sprintf("requirement %q of node %q", n.GetName(), n.source.GetName())
}

// allocation returns what a need takes of its slot.
func (n *need) allocation() map[string]*modelv1.Value {
	portions := n.ask.demand.on(n.slot.candidate)
	if len(portions) == 0 {
		return nil
	}
	allocation := make(map[string]*modelv1.Value, len(portions))
	for _, part := range portions {
		allocation[part.name] = part.written
	}
	return allocation
}

func (n *need) wanted() string {
	if n.GetTemplate() != "" {
		return fmt.Sprintf("an instance of %q", n.GetTemplate())
	}
	return n.ask.shape.description
}

func (p *problem) reason(n *need) *modelv1.Reason {
	a := n.ask
	if n.priority == named {
		return p.namedReason
	}
	// Nothing in the reason of such a need is particular to it.
	common := n.group == nil && n.excluded == nil && n.route == firstChoice && !n.kept() && len(p.fit(a.shape, n.source).capabilities) == 0
	if common && a.reasonFor == n.slot {
		return a.reason
	}
	reason := &modelv1.Reason{Summary: n.summary()}
	for _, r := range p.nearest(n) {
		why := p.explain(n, r)
		reason.Rejected = append(reason.Rejected, &modelv1.Rejection{Candidate: r.candidate.GetName(), Clause: why.clause, Actual: why.actual})
	}
	others := -len(reason.GetRejected())
	if !n.slot.candidate.GetDrained() {
		others--
	}
	for _, pool := range a.pools {
		others += p.ranked(a.shape, pool.scope).candidates
	}
	if a.reaches(n.source) && len(p.appendSlots(nil, a.shape, n.source)) > 0 {
		others--
	}
	reason.Others = uint32(others)
	if common {
		a.reason, a.reasonFor = reason, n.slot
	}
	return reason
}

func (n *need) summary() string {
	passes := ""
	if len(n.GetClauses()) > 0 {
		passes = ", and passes the node filter"
	}
	var choice string
	switch {
	case n.kept():
		choice = "it was the target before"
	case n.route == rearranged:
		choice = "this choice leaves room for the other requirements"
	case n.slot.candidate.GetDisconnected():
		choice = "its agent is disconnected, but no connected match has room"
	case n.slot.candidate.GetExternal():
		choice = "it is the least used match in the inventory"
	default:
		choice = "it is the first free match by name"
	}
	return "it is " + n.wanted() + passes + "; " + choice
}

func (p *problem) reportUnfulfilled(n *need, list *diag.List) {
	finding := list.Errorf(diag.UnfulfilledRequirement, n.GetRange(), "nothing fulfils %s, which needs %s", n, n.wanted())
	switch nearest := p.relateNearest(n, finding); {
	case nearest == noRoom || nearest == noRoomForLinks:
		finding.Hintf("the matches have no room: add capacity, or ask for less")
	case nearest > isSource || n.GetTemplate() != "":
	case n.GetNodeType() == normative.Compute && len(n.ask.pools) > 1:
		finding.Hintf("add such a node to the template, enrol a host in this project, or use --compute local or docker")
	case slices.ContainsFunc(n.ask.pools, func(pool *pool) bool { return !pool.scope.external }):
		finding.Hintf("add such a node to the template")
	case n.GetNodeType() == normative.Network || n.GetNodeType() == normative.CloudNetwork:
		finding.Hintf("use --compute docker, or --compute with a provider whose cloud has such a network, or add one to the inventory")
	default:
		finding.Hintf("add such a node to the inventory")
	}
}

func (p *problem) reportLimit(n *need, report func(diag.Code, *modelv1.Range, string, ...any) diag.Finding) {
	finding := report(diag.SearchLimit, n.GetRange(), "the search for room for %s stopped at its limit of %d steps; there may be an assignment that it did not find", n, maxSteps)
	p.relateNearest(n, finding)
	finding.Hintf("add capacity, or narrow the choice by naming targets or adding node filters")
}

// relateNearest lists the nearest candidates, and returns how near the first came.
func (p *problem) relateNearest(n *need, finding diag.Finding) nearness {
	nearest := wrongNodeType
	for _, r := range p.nearest(n) {
		why := p.explain(n, r)
		finding.Mentionf(r.candidate.GetRange(), "not %q: %s", r.candidate.GetName(), why).Sensitive(why.sensitive)
		nearest = max(nearest, r.nearness)
	}
	return nearest
}
