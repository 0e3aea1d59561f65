package plan

import (
	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// addCalls gives each call of a defined function a step. Only data orders it.
func (p *planner) addCalls() {
	for _, call := range p.model.GetCalls() {
		if !p.extent.weaves(call.GetId()) {
			continue
		}
		node := p.topology.Node(call.GetId())
		do := action{topology.CallInterface, topology.CallOperation, call.GetOperation()}
		p.bases[node.GetId()] = node
		p.deploy = append(p.deploy, &vertex{id: stepID(node.GetId(), do, action{}), node: node, action: do, isCall: true})
	}
}

// placeCall puts a call on the orchestrator's pool, since it belongs to no host.
func placeCall(v *vertex, diagnostics *diag.List) *modelv1.Placement {
	if keyword := v.action.operation.GetImplementation().GetOperationHost(); keyword != "" && keyword != "ORCHESTRATOR" {
		diagnostics.Errorf(diag.InvalidOperationHost, v.action.at(), "function %s cannot run on %s", v.node.GetTemplate(), keyword).
			Hintf("a function runs on the orchestrator")
	}
	return &modelv1.Placement{Queue: address.OrchestratorPool.Proto(), Rule: modelv1.PlacementRule_PLACEMENT_RULE_FUNCTION}
}
