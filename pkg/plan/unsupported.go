package plan

import (
	"cmp"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
)

// refuseOwnWorkflows refuses a template that asks for another order than the derived one.
func (p *planner) refuseOwnWorkflows() {
	for name, w := range p.model.GetWorkflows() {
		if name = strings.TrimPrefix(name, w.GetInside()+"/"); name == "deploy" || name == "undeploy" {
			p.diagnostics.Errorf(diag.Unsupported, w.GetRange(), "a template's own %s workflow is not supported", name).
				Hintf("remove it, and Tutti derives the order from the relationships")
		}
	}
}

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
	for name, w := range p.model.GetWorkflows() {
		p.diagnostics.Warnf(diag.Unsupported, w.GetRange(), "workflow %q has no effect: imperative workflows are not run", name)
	}
}
