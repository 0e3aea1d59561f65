package plan

import (
	"cmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
)

// warnOfIdleManagement names what the model holds, and nothing acts on.
func (p *planner) warnOfIdleManagement() {
	for _, g := range p.model.GetGroups() {
		for name, i := range g.GetInterfaces() {
			p.diagnostics.Warnf(diag.Unsupported, cmp.Or(i.GetRange(), g.GetRange()), "interface %q of group %q has no effect: a group's own operations are not run", name, g.GetName())
		}
	}
	for _, policy := range p.model.GetPolicies() {
		p.diagnostics.Warnf(diag.Unsupported, policy.GetRange(), "policy %q has no effect: policies are not enforced", policy.GetName())
		for _, trigger := range policy.GetTriggers() {
			p.diagnostics.Warnf(diag.Unsupported, trigger.GetRange(), "trigger %q has no effect: triggers are not fired", trigger.GetName())
		}
	}
}
