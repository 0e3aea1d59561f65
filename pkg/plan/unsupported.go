package plan

import (
	"cmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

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
