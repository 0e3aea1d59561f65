package plan

import (
	"cmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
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
		if called[stepID(v.owner(), v.action, action{})] || p.isCalledByChange(v) || p.isNotification(v) {
			continue
		}
		p.diagnostics.Warnf(diag.UncalledOperation, cmp.Or(v.action.at(), v.node.GetRange()), "no workflow calls %s", v.action)
	}
}

// isNotification reports whether an implementation is a notification's, which the parser has warned of.
func (p *planner) isNotification(v *vertex) bool {
	return p.topology.Interfaces(v.owner())[v.action.iface].GetNotifications()[v.action.name] == v.action.operation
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

// calledOnRequest returns the operations that the model's workflows call, as "owner:Interface.operation".
func (p *planner) calledOnRequest() map[string]bool {
	called := map[string]bool{}
	for _, w := range p.model.GetWorkflows() {
		for _, step := range w.GetSteps() {
			for _, s := range step.GetSubjects() {
				for i, a := range step.GetActivities() {
					called[OperationID(s.GetId(), s.GetArguments()[i].GetInterface(), a.GetCallOperation().GetOperation())] = true
				}
			}
		}
	}
	return called
}

// warnOfIdleManagement names what the model holds, and nothing acts on.
func (p *planner) warnOfIdleManagement() {
	for _, g := range p.model.GetGroups() {
		for name, i := range g.GetInterfaces() {
			p.diagnostics.Warnf(diag.Unsupported, cmp.Or(i.GetRange(), g.GetRange()), "interface %q of group %q has no effect: a group's own operations are not run", name, g.GetName())
		}
	}
	for _, policy := range p.model.GetPolicies() {
		if len(policy.GetTriggers()) == 0 && !p.boundsScaling(policy) {
			p.diagnostics.Warnf(diag.Unsupported, policy.GetRange(), "policy %q has no effect: Tutti acts only on triggers, and on bounds for scaling", policy.GetName())
		}
		for _, trigger := range policy.GetTriggers() {
			if len(trigger.GetWatches()) == 0 {
				p.diagnostics.Warnf(diag.Unsupported, trigger.GetRange(), "trigger %q has no effect: it watches no node", trigger.GetName())
			}
		}
	}
}

func (p *planner) boundsScaling(policy *modelv1.Policy) bool {
	return schema.Derives(p.model.GetTypes().GetPolicy(), policy.GetType(), "tosca.policies.Scaling") &&
		cmp.Or(policy.GetProperties()["min_instances"], policy.GetProperties()["max_instances"]) != nil
}

func (p *planner) warnOfUnreadNodes() {
	for _, node := range p.model.GetNodes() {
		if topology.IsObserved(node) && p.backings[node.GetId()].GetAccount() == "" && !p.readAction(node).exists() {
			p.diagnostics.Warnf(diag.UnrealizedNode, node.GetRange(), "no operation reads node %q, which is observed", node.GetTemplate()).
				Hintf("its attributes will not be set; implement Observe.read")
		}
	}
}
