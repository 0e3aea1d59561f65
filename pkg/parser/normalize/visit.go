package normalize

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// visitor walks a normalized template. Any of its functions may be nil.
type visitor struct {
	onType      func(kind syntax.Kind, name string)
	onArtifact  func(*modelv1.Artifact)
	onProcessor func(*modelv1.Processor)
}

func (v visitor) template(t *modelv1.Template) {
	v.definitions(t.Inputs)
	v.definitions(t.Outputs)
	for _, node := range t.Nodes {
		v.node(node)
	}
	v.typeName(syntax.NodeKind, t.Substitution.GetNodeType())
	for _, substitute := range t.Substitutes {
		v.template(substitute)
	}
	v.management(t)
	for _, function := range t.GetTypes().GetFunction() {
		for _, signature := range function.Signatures {
			v.implementation(signature.Implementation)
		}
	}
}

func (v visitor) node(node *modelv1.NodeTemplate) {
	v.typeName(syntax.NodeKind, node.Type)
	for _, r := range node.Requirements {
		v.typeName(syntax.NodeKind, r.NodeType)
		v.typeName(syntax.CapabilityKind, r.CapabilityType)
		v.relationship(r.Relationship)
	}
	v.interfaces(node.Interfaces)
	for _, a := range node.Artifacts {
		v.artifact(a)
	}
}

func (v visitor) relationship(r *modelv1.RelationshipTemplate) {
	v.typeName(syntax.RelationshipKind, r.GetType())
	v.interfaces(r.GetInterfaces())
}

func (v visitor) interfaces(interfaces map[string]*modelv1.Interface) {
	for _, i := range interfaces {
		v.oneInterface(i)
	}
}

func (v visitor) oneInterface(i *modelv1.Interface) {
	v.typeName(syntax.InterfaceKind, i.GetType())
	v.definitions(i.GetInputs())
	for _, operations := range [...]map[string]*modelv1.Operation{i.GetOperations(), i.GetNotifications()} {
		for _, o := range operations {
			v.operation(o)
		}
	}
}

func (v visitor) artifact(a *modelv1.Artifact) {
	if a != nil && v.onArtifact != nil {
		v.onArtifact(a)
	}
	v.typeName(syntax.ArtifactKind, a.GetType())
	v.processor(a.GetProcessor())
}

func (v visitor) definitions(definitions map[string]*modelv1.Definition) {
	for _, d := range definitions {
		v.schema(d.Schema)
	}
}

func (v visitor) schema(s *modelv1.Schema) {
	if s != nil {
		v.typeName(syntax.DataKind, s.Type)
		v.schema(s.Key)
		v.schema(s.Entry)
	}
}

func (v visitor) typeName(kind syntax.Kind, name string) {
	if name != "" && v.onType != nil {
		v.onType(kind, name)
	}
}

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

func (v visitor) typeBody(t *modelv1.Type) {
	v.schema(t.Schema)
	v.typeName(syntax.DataKind, t.Units.GetAmountType())
	for _, signature := range t.Signatures {
		for _, s := range slices.Concat(signature.Arguments, signature.OptionalArguments) {
			v.schema(s)
		}
		v.schema(signature.Result)
		v.implementation(signature.Implementation)
	}
	v.definitions(t.Properties)
	v.definitions(t.Attributes)
	v.interfaces(t.Interfaces)
	v.oneInterface(t.Interface)
	for _, c := range t.Capabilities {
		v.typeName(syntax.CapabilityKind, c.Type)
		v.definitions(c.Properties)
		v.definitions(c.Attributes)
	}
	for _, r := range t.Requirements {
		v.definitions(r.RelationshipProperties)
		v.definitions(r.RelationshipAttributes)
		v.interfaces(r.RelationshipInterfaces)
	}
	for _, a := range t.Artifacts {
		v.artifact(a)
	}
}
