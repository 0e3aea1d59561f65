package plan

import (
	"cmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// warnOfUnrealizedNodes names the nodes that would count as started though nothing made them.
func (p *planner) warnOfUnrealizedNodes(nodes []*modelv1.Node) {
	realized := map[*modelv1.Node]bool{}
	for _, v := range p.deploy {
		if v.action.exists() {
			realized[v.node] = true
		}
	}
	for _, node := range nodes {
		if !realized[node] && !topology.IsObserved(node) && !isOutside(node) && node.GetSubstitute() == nil && !p.isCompute(node) && !p.isVNF(node) {
			p.diagnostics.Warnf(diag.UnrealizedNode, node.GetRange(), "no operation makes node %q real", node.GetTemplate()).
				Hintf("it will count as started though nothing ran; implement its create, configure or start")
		}
	}
}

// isVNF reports whether a node stands for a whole VNF, which the other nodes make real.
func (p *planner) isVNF(node *modelv1.Node) bool { return p.topology.Is(node, "tosca.nodes.nfv.VNF") }

func (p *planner) warnOfUncalledOperations() {
	called := p.calledOnRequest()
	for _, v := range p.uncalledOperations() {
		if called[stepID(v.owner(), v.action, action{})] || p.isCalledByChange(v) {
			continue
		}
		p.diagnostics.Warnf(diag.UncalledOperation, cmp.Or(v.action.at(), v.node.GetRange()), "no workflow calls %s", v.action)
	}
}

// isCalledByChange reports whether an operation is one that only an update runs.
func (p *planner) isCalledByChange(v *vertex) bool {
	if v.relationship != nil {
		return v.action == p.relationshipAction(v.relationship, targetChanged)
	}
	return v.action == p.nodeAction(v.node, modifyOperation)
}

// uncalledOperations returns the implementations that are in neither graph, in no order.
func (p *planner) uncalledOperations() []*vertex {
	if p.uncalled != nil {
		return p.uncalled
	}
	type call struct{ owner, iface, name string }
	called := map[call]bool{}
	for v := range p.operations() {
		called[call{v.owner(), v.action.iface, v.action.name}] = true
	}
	uncalled := []*vertex{}
	search := func(node *modelv1.Node, r *modelv1.Relationship, interfaces map[string]*modelv1.Interface) {
		owner := cmp.Or(r.GetId(), node.GetId())
		for iface, declared := range interfaces {
			for _, operations := range []map[string]*modelv1.Operation{declared.GetOperations(), declared.GetNotifications()} {
				for name, operation := range operations {
					if a := (action{iface, name, operation}); operation.GetImplementation() != nil && !called[call{owner, iface, name}] && operation != imageOperation(p.topology, node) {
						uncalled = append(uncalled, &vertex{node: node, relationship: r, action: a, guest: p.guestFor(r, name)})
					}
				}
			}
		}
	}
	for _, node := range p.model.GetNodes() {
		search(node, nil, node.GetInterfaces())
	}
	for _, r := range p.model.GetRelationships() {
		search(p.topology.Node(r.GetSource()), r, r.GetInterfaces())
	}
	p.uncalled = uncalled
	return uncalled
}
