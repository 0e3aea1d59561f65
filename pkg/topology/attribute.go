package topology

import (
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Attribute identifies an attribute or an operation's output. It is a Reference
// without its path, in comparable form.
type Attribute struct{ Owner, Capability, Operation, Name string }

// AttributeOf returns what a reference reads the whole or a part of.
func AttributeOf(r *modelv1.Reference) Attribute {
	return Attribute{r.GetOwner(), r.GetCapability(), r.GetOperation(), r.GetName()}
}

// Reference returns the reference to the whole of it.
func (a Attribute) Reference() *modelv1.Reference {
	return &modelv1.Reference{Owner: a.Owner, Capability: a.Capability, Operation: a.Operation, Name: a.Name}
}

// String names it in a sentence.
func (a Attribute) String() string {
	if a.Operation != "" {
		return "output " + a.Name + " of " + a.Owner + ":" + a.Operation
	}
	if a.Capability != "" {
		return "attribute " + a.Name + " of " + a.Owner + "'s capability " + a.Capability
	}
	return "attribute " + a.Name + " of " + a.Owner
}

// Definition returns the definition of what a reference names: an operation's
// output, an attribute, or else a property. It ignores the reference's path.
func (g *Graph) Definition(reference *modelv1.Reference) *modelv1.Definition {
	owner, ownerType := g.owner(reference.GetOwner())
	if owner == nil {
		return nil
	}
	name := reference.GetName()
	switch {
	case reference.GetOperation() != "":
		return operation(owner.GetInterfaces(), reference.GetOperation()).GetOutputs()[name]
	case reference.GetCapability() != "":
		return attributeOrProperty(ownerType.GetCapabilities()[reference.GetCapability()], name)
	default:
		return attributeOrProperty(ownerType, name)
	}
}

// Initial returns the value that a reference has until an operation sets it:
// the model's attribute, or else its property. It may be a stub. It ignores the
// reference's path.
func (g *Graph) Initial(reference *modelv1.Reference) *modelv1.Value {
	owner, _ := g.owner(reference.GetOwner())
	switch {
	case owner == nil, reference.GetOperation() != "":
		return nil
	case reference.GetCapability() != "":
		capability := g.Node(reference.GetOwner()).GetCapabilities()[reference.GetCapability()]
		return attributeOrProperty(capability, reference.GetName())
	default:
		return attributeOrProperty(owner, reference.GetName())
	}
}

// holder has properties and attributes: their values, or their definitions.
type holder[T any] interface {
	GetProperties() map[string]*T
	GetAttributes() map[string]*T
}

// instance is a node or a relationship.
type instance interface {
	holder[modelv1.Value]
	GetInterfaces() map[string]*modelv1.Interface
}

func (g *Graph) owner(id string) (instance, *modelv1.Type) {
	if node := g.Node(id); node != nil {
		return node, g.model.GetTypes().GetNode()[node.GetType()]
	}
	if r := g.Relationship(id); r != nil {
		return r, g.model.GetTypes().GetRelationship()[r.GetType()]
	}
	return nil, nil
}

func attributeOrProperty[T any](h holder[T], name string) *T {
	if attribute, ok := h.GetAttributes()[name]; ok {
		return attribute
	}
	return h.GetProperties()[name]
}

// operation finds "Interface.operation". Either name may itself contain a dot.
func operation(interfaces map[string]*modelv1.Interface, qualified string) *modelv1.Operation {
	for end := strings.LastIndexByte(qualified, '.'); end >= 0; end = strings.LastIndexByte(qualified[:end], '.') {
		if found, ok := interfaces[qualified[:end]].GetOperations()[qualified[end+1:]]; ok {
			return found
		}
	}
	return nil
}

// Dotted names it briefly, as in "web_0.load".
func (a Attribute) Dotted() string {
	parts := []string{a.Owner, a.Capability, a.Operation, a.Name}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
}
