package normalize

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// usedTypes returns the types that the template names, their ancestors, and the
// types of their definitions. A type that is only an allowed source or target is not used.
func usedTypes(linker *link.Linker, template *modelv1.Template) *modelv1.Types {
	var used [syntax.Kinds]map[string]*modelv1.Type
	var v visitor
	v.onType = func(kind syntax.Kind, name string) {
		if used[kind][name] != nil {
			return
		}
		t := linker.Type(kind, name)
		if t == nil {
			return
		}
		if used[kind] == nil {
			used[kind] = map[string]*modelv1.Type{}
		}
		used[kind][name] = t
		for _, ancestor := range t.Ancestors {
			v.onType(kind, ancestor)
		}
		v.typeBody(t)
	}
	v.template(template)
	for _, name := range linker.Called() {
		v.onType(syntax.FunctionKind, name)
	}
	for _, r := range template.Repositories {
		if r.Credential != nil {
			v.onType(syntax.DataKind, normative.Credential)
		}
	}
	return &modelv1.Types{
		Data:         used[syntax.DataKind],
		Artifact:     used[syntax.ArtifactKind],
		Capability:   used[syntax.CapabilityKind],
		Interface:    used[syntax.InterfaceKind],
		Relationship: used[syntax.RelationshipKind],
		Node:         used[syntax.NodeKind],
		Group:        used[syntax.GroupKind],
		Policy:       used[syntax.PolicyKind],
		Function:     used[syntax.FunctionKind],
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

// Artifacts returns the artifacts and implementations that name a file of the package.
func Artifacts(template *modelv1.Template) (artifacts []*modelv1.Artifact) {
	visitor{onArtifact: func(a *modelv1.Artifact) {
		if a.File != "" && a.Repository == "" && !namespace.IsURL(a.File) {
			artifacts = append(artifacts, a)
		}
	}}.template(template)
	return artifacts
}

// RemoteArtifacts returns the artifacts and implementations that name a URL or a repository.
func RemoteArtifacts(template *modelv1.Template) (artifacts []*modelv1.Artifact) {
	visitor{onArtifact: func(a *modelv1.Artifact) {
		if a.Repository != "" || namespace.IsURL(a.File) {
			artifacts = append(artifacts, a)
		}
	}}.template(template)
	return artifacts
}
