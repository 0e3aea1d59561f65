package normalize

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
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
