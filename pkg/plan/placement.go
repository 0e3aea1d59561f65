package plan

import (
	"cmp"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// findBases follows each node's hosting chain to the first Compute or
// container, or else to its end. It reports a chain that has no end.
func (p *planner) findBases() bool {
	onChain := map[*modelv1.Node]bool{}
	for _, node := range p.model.GetNodes() {
		var chain []*modelv1.Node
		for p.bases[node.GetId()] == nil {
			if onChain[node] {
				p.diagnostics.Errorf(diag.Deadlock, node.GetRange(), "node %q is hosted on itself, by way of %q",
					node.GetTemplate(), p.topology.Host(node.GetId()).GetTemplate())
				return false
			}
			onChain[node] = true
			chain = append(chain, node)
			host := p.topology.Host(node.GetId())
			if host == nil || p.isCompute(node) || p.isContainer(node) {
				p.bases[node.GetId()] = node
			} else {
				node = host
			}
		}
		for _, hosted := range chain {
			p.bases[hosted.GetId()] = p.bases[node.GetId()]
		}
	}
	return true
}

func (p *planner) placeOperations() {
	for v := range p.operations() {
		v.placement = p.place(v, &p.diagnostics)
	}
}

// placeByHost says where an operation with no processor runs. The first rule that applies decides:
// operation_host, the hosting chain, and the orchestrator's pool for no host.
func (p *planner) placeByHost(v *vertex, diagnostics *diag.List) *modelv1.Placement {
	if v.backing != nil {
		return placeBacking(v)
	}
	if v.isCall {
		return placeCall(v, diagnostics)
	}
	at, keyword := cmp.Or(v.action.at(), v.node.GetRange()), v.action.operation.GetImplementation().GetOperationHost()
	from := v.from()
	switch {
	case keyword == "", keyword == "SELF", keyword == "ORCHESTRATOR":
	case keyword == "HOST":
		if !p.isCompute(from) && p.lateHost(from) == nil {
			from = cmp.Or(p.topology.Host(from.GetId()), from)
		}
	case keyword == "SOURCE" && v.relationship != nil:
		from = p.topology.Node(v.relationship.GetSource())
	case keyword == "TARGET" && v.relationship != nil:
		from = p.topology.Node(v.relationship.GetTarget())
	default:
		diagnostics.Errorf(diag.InvalidOperationHost, at, "%s of %s cannot run on %s", v.action, v.subject(), keyword).
			Hintf("operation_host is SELF, HOST or ORCHESTRATOR; a relationship also has SOURCE and TARGET")
	}

	base := p.bases[p.outsideContainer(from).GetId()]
	placement := &modelv1.Placement{Queue: p.queueOf(from).Proto(), Rule: modelv1.PlacementRule_PLACEMENT_RULE_OPERATION_HOST}
	if p.isCompute(base) {
		placement.Compute = base.GetId()
	}
	switch {
	case keyword == "ORCHESTRATOR":
		placement.Queue = address.OrchestratorPool.Proto()
	case p.lateHost(base) != nil:
		placement.Queue, placement.Rule = nil, modelv1.PlacementRule_PLACEMENT_RULE_LATE_HOST
		v.waitForHost(p.lateHost(base))
	case p.isRuntime(base) && base.GetOrigin().GetHost() == "":
		if keyword == "" {
			placement.Rule = modelv1.PlacementRule_PLACEMENT_RULE_RUNTIME
		}
	case isOutside(base) && base.GetOrigin().GetHost() == "":
		refuseUnreachable(v, base, at, diagnostics)
	case p.isCompute(base), isOutside(base):
		if keyword == "" {
			placement.Rule = modelv1.PlacementRule_PLACEMENT_RULE_HOSTING_CHAIN
		}
	case keyword == "HOST":
		diagnostics.Errorf(diag.InvalidOperationHost, at, "%s of %s is to run on HOST, but no Compute node hosts %q",
			v.action, v.subject(), v.node.GetTemplate()).Hintf("give it a host, or say operation_host: ORCHESTRATOR")
	default:
		placement.Rule = modelv1.PlacementRule_PLACEMENT_RULE_NO_HOST
	}
	p.enterContainer(v, from, placement, diagnostics)
	return placement
}

// queueOf returns the queue at the end of a node's hosting chain.
func (p *planner) queueOf(node *modelv1.Node) address.Queue {
	base := p.bases[p.outsideContainer(node).GetId()]
	if host := base.GetOrigin().GetHost(); host != "" {
		return address.Queue{Host: host}
	}
	if p.ownsCompute(base) {
		return address.Queue{Host: p.backings[base.GetId()].GetHost()}
	}
	if p.isRuntime(base) {
		return runtimeQueue(base)
	}
	return address.OrchestratorPool
}
