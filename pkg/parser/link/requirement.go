package link

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// addition is what one requirement definition adds to its relationship type.
// It is kept as written, because an assignment may choose a derived type.
type addition struct {
	scope      Scope
	definition *syntax.RequirementDefinition
}

func (s Scope) requirements(inherited []*modelv1.RequirementDefinition, declared []*syntax.RequirementDefinition) []*modelv1.RequirementDefinition {
	if len(declared) == 0 {
		return inherited
	}
	all, index := slices.Clone(inherited), map[string]int{}
	for i, r := range inherited {
		index[r.Name] = i
	}
	own := map[string]syntax.Name{}
	for _, d := range declared {
		if first, repeated := own[d.Name.Text]; repeated {
			s.diagnostics.Errorf(diag.DuplicateName, d.Name.Range, "requirement %q is defined twice", d.Name.Text).
				Relatedf(first.Range, "it is first defined here")
			continue
		}
		own[d.Name.Text] = d.Name
		if i, refines := index[d.Name.Text]; refines {
			all[i] = s.requirement(all[i], d)
			continue
		}
		if !d.Capability.Given() {
			s.needs("capability", "requirement", d.Name, maps.Keys(index))
		}
		all = append(all, s.requirement(nil, d))
	}
	return all
}

// requirement applies d to parent, which may be nil. Before 1.3 nothing said
// that a refinement must narrow, so one that does not is only a slip.
func (s Scope) requirement(parent *modelv1.RequirementDefinition, d *syntax.RequirementDefinition) *modelv1.RequirementDefinition {
	where := parent.GetRange()
	r := &modelv1.RequirementDefinition{
		Name:             d.Name.Text,
		Range:            d.Name.Range,
		Description:      cmp.Or(d.Description, parent.GetDescription()),
		NodeType:         s.narrow(syntax.NodeKind, parent.GetNodeType(), d.Node, where, s.Slipf),
		RelationshipType: s.narrow(syntax.RelationshipKind, parent.GetRelationshipType(), d.Relationship, where, s.Slipf),
		NodeFilter:       Both(parent.GetNodeFilter(), d.NodeFilter),
		Count:            s.count(parent, d),
	}
	s.targetCapability(r, parent, d.Capability)
	s.checkOffered(r, d.Node)
	if parent == nil && !d.Relationship.Given() && !s.names.File.Version1 && !s.orphan {
		s.diagnostics.Warnf(diag.Nonstandard, d.Name.Range, `requirement %q should have "relationship"`, d.Name.Text)
	}
	if d.Relationship.Given() && r.RelationshipType == "" {
		r.RelationshipType = unresolved
	}
	additions := s.additions[parent]
	if len(d.RelationshipProperties)+len(d.RelationshipAttributes)+len(d.RelationshipInterfaces) > 0 {
		additions = append(slices.Clip(additions), addition{s, d})
	}
	if len(additions) > 0 {
		s.additions[r] = additions
		s.recordAdditions(r)
	}
	return r
}

// count returns how many relationships a requirement makes. Unless it says, that
// is one in 1.x, and any number in 2.0, where a refinement must also stay within the inherited range.
func (s Scope) count(parent *modelv1.RequirementDefinition, d *syntax.RequirementDefinition) *modelv1.Bounds {
	inherited, own := parent.GetCount(), d.Count
	if s.names.File.Version1 {
		return cmp.Or(own, inherited, &modelv1.Bounds{Min: 1, Max: new(uint64(1))})
	}
	if own != nil && inherited != nil && (own.Min < inherited.Min || inherited.Max != nil && (own.Max == nil || *own.Max > *inherited.Max)) {
		s.diagnostics.Errorf(diag.InvalidRefinement, d.Name.Range, "the count range of requirement %q is not within the one that it refines", d.Name.Text).
			Relatedf(parent.GetRange(), "the refined definition is here")
	}
	return cmp.Or(own, inherited, &modelv1.Bounds{})
}

// recordAdditions fills in the definitions that differ from the relationship type's.
func (s Scope) recordAdditions(r *modelv1.RequirementDefinition) {
	name := cmp.Or(r.RelationshipType, normative.RootRelationship)
	if refined := s.relationship(name, r); refined != nil {
		plain := s.unsettled(syntax.RelationshipKind, name)
		r.RelationshipProperties = rebase(refined.Properties, plain.Properties, nil)
		r.RelationshipAttributes = rebase(refined.Attributes, plain.Attributes, nil)
		r.RelationshipInterfaces = rebase(refined.Interfaces, plain.Interfaces, nil)
	}
}

// Relationship returns a relationship type with what a requirement definition
// adds to it, or nil if there is no such type. The definition may be nil.
func (l *Linker) Relationship(fullName string, definition *modelv1.RequirementDefinition) *modelv1.Type {
	defer l.settle()
	return l.relationship(fullName, definition)
}

func (l *Linker) relationship(fullName string, definition *modelv1.RequirementDefinition) *modelv1.Type {
	t := l.unsettled(syntax.RelationshipKind, fullName)
	if t == nil || len(l.additions[definition]) == 0 {
		return t
	}
	t = inheritedFrom(t)
	t.Name = fullName
	for _, a := range l.additions[definition] {
		t.Properties = a.scope.refinements(Property, fullName, t.Properties, a.definition.RelationshipProperties)
		t.Attributes = a.scope.refinements(Attribute, fullName, t.Attributes, a.definition.RelationshipAttributes)
		t.Interfaces = a.scope.interfaces(t.Interfaces, a.definition.RelationshipInterfaces)
	}
	return t
}

// Both returns a filter that holds where two do. Either may be nil.
func Both(a, b *modelv1.Value) *modelv1.Value {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return value.At(value.Call("and", slices.Concat(conjuncts(a), conjuncts(b))...), b.GetRange())
}

func conjuncts(filter *modelv1.Value) []*modelv1.Value {
	if filter.GetCall().GetFunction() == "and" {
		return filter.GetCall().GetArguments()
	}
	return []*modelv1.Value{filter}
}
