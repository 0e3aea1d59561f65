package normalize

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// management walks a template's groups, policies and workflows.
func (v visitor) management(t *modelv1.Template) {
	for _, g := range t.Groups {
		v.typeName(syntax.GroupKind, g.Type)
		v.interfaces(g.Interfaces)
	}
	for _, p := range t.Policies {
		v.typeName(syntax.PolicyKind, p.Type)
		for _, trigger := range p.Triggers {
			v.typeName(syntax.NodeKind, trigger.TargetFilter.GetNodeType())
			v.typeName(syntax.CapabilityKind, trigger.TargetFilter.GetCapability())
			v.activities(trigger.Action)
		}
	}
	for _, w := range t.Workflows {
		v.definitions(w.Inputs)
		v.definitions(w.Outputs)
		v.implementation(w.Implementation)
	}
}

func (v visitor) activities(activities []*modelv1.Activity) {
	for _, a := range activities {
		v.operation(a.GetOperation())
	}
}

func (v visitor) operation(o *modelv1.Operation) {
	v.definitions(o.GetInputs())
	v.definitions(o.GetOutputs())
	v.implementation(o.GetImplementation())
}

func (v visitor) implementation(i *modelv1.Implementation) {
	v.artifact(i.GetPrimary())
	for _, a := range i.GetDependencies() {
		v.artifact(a)
	}
	v.processor(i.GetProcessor())
}

func (v visitor) processor(p *modelv1.Processor) {
	if p != nil && v.onProcessor != nil {
		v.onProcessor(p)
	}
}
