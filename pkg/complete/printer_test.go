package complete_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

type printer struct{ strings.Builder }

func (p *printer) linef(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func position(r *modelv1.Range) string {
	return fmt.Sprintf("%s:%d:%d", r.GetFile(), r.GetLine(), r.GetColumn())
}

func (p *printer) diagnostic(d *modelv1.Diagnostic) {
	severity := strings.ToLower(strings.TrimPrefix(d.GetSeverity().String(), "SEVERITY_"))
	p.linef("%s: %s %s: %s", position(d.GetRange()), severity, d.GetCode(), d.GetMessage())
	for _, related := range d.GetRelated() {
		p.linef("  %s: %s", position(related.GetRange()), related.GetMessage())
	}
	if d.GetHint() != "" {
		p.linef("  hint: %s", d.GetHint())
	}
	if d.GetSensitive() {
		p.linef("  (line hidden)")
	}
}

func sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func shown(v *modelv1.Value) []byte { return value.AppendJSON(nil, value.Redact(v)) }

// model prints all but the values that are constant in the normative types.
func (p *printer) model(model *modelv1.Model) {
	p.values("input ", model.GetInputs())
	for _, call := range model.GetCalls() {
		p.linef("call %s at %s, signature %d, secret: %t", call.GetId(), position(call.GetRange()), call.GetSignature(), call.GetOperation().GetOutputs()["RESULT"].GetSensitive())
		for _, name := range sorted(call.GetOperation().GetInputs()) {
			p.linef("  %s = %s", name, shown(call.GetOperation().GetInputs()[name].GetValue()))
		}
	}
	for _, late := range model.GetLate() {
		p.linef("late %s among %v reads %s", late.GetId(), late.GetCandidates(), shown(value.List(late.GetReads()...)))
	}
	for _, node := range model.GetNodes() {
		p.linef("node %s", node.GetId())
		p.values("  ", node.GetProperties())
		p.values("  @", node.GetAttributes())
		for _, name := range sorted(node.GetCapabilities()) {
			p.values("  "+name+".", node.GetCapabilities()[name].GetProperties())
			p.values("  "+name+".@", node.GetCapabilities()[name].GetAttributes())
		}
		for _, name := range sorted(node.GetArtifacts()) {
			p.values("  artifact "+name+".", node.GetArtifacts()[name].GetProperties())
		}
		p.interfaces(node.GetInterfaces())
	}
	for _, r := range model.GetRelationships() {
		p.linef("relationship %s -> %s.%s: %s", r.GetId(), r.GetTarget(), r.GetCapability(), r.GetReason().GetSummary())
		p.values("  ", r.GetProperties())
		p.interfaces(r.GetInterfaces())
	}
	for _, g := range model.GetGroups() {
		p.linef("group %s: %v", g.GetName(), g.GetMembers())
		p.values("  ", g.GetProperties())
	}
	for _, policy := range model.GetPolicies() {
		p.linef("policy %s: %v, with %d triggers", policy.GetName(), policy.GetTargets(), len(policy.GetTriggers()))
		p.values("  ", policy.GetProperties())
	}
	for _, name := range sorted(model.GetWorkflows()) {
		p.linef("workflow %s, with %d steps", name, len(model.GetWorkflows()[name].GetSteps()))
	}
	for _, name := range sorted(model.GetOutputs()) {
		p.linef("output %s = %s", name, shown(model.GetOutputs()[name].GetValue()))
	}
}

func (p *printer) values(prefix string, values map[string]*modelv1.Value) {
	for _, name := range sorted(values) {
		if v := values[name]; v.GetRange() != nil || !value.Known(v) || prefix == "input " {
			p.linef("%s%s = %s", prefix, name, shown(v))
		}
	}
}

func (p *printer) interfaces(interfaces map[string]*modelv1.Interface) {
	for _, name := range sorted(interfaces) {
		operations := interfaces[name].GetOperations()
		for _, operation := range sorted(operations) {
			p.linef("  %s.%s", name, operation)
			inputs, outputs := operations[operation].GetInputs(), operations[operation].GetOutputs()
			for _, input := range sorted(inputs) {
				p.linef("    in %s = %s", input, shown(inputs[input].GetValue()))
			}
			for _, output := range sorted(outputs) {
				p.linef("    out %s -> %s", output, shown(outputs[output].GetMapping()))
			}
		}
	}
}
