package normalize

import (
	"cmp"
	"maps"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// relationship is a relationship template with what it takes to assign more to it.
type relationship struct {
	template *modelv1.RelationshipTemplate
	of       *modelv1.Type
	// interfaces includes those that implement nothing.
	interfaces map[string]*modelv1.Interface
}

type relationshipKey struct {
	definition         *modelv1.RequirementDefinition
	typeName, template string
}

// relationshipOf lays, in order: the type, what the requirement's definition
// adds, a relationship template, and what the assignment gives inline.
func (n *normalizer) relationshipOf(definition *modelv1.RequirementDefinition, a *syntax.Requirement) *modelv1.RelationshipTemplate {
	inline := a.Relationship
	var named syntax.Name
	if inline != nil {
		named = inline.Type
	}
	template := n.relationships[named.Text]
	// 2.0 section 8.5.2 has a type hide a template of its name, and 1.x the other way round.
	if template != nil && !n.version1 && n.scope.Knows(syntax.RelationshipKind, named.Text) {
		template = nil
	}
	r := n.relationshipBase(definition, named, template)
	if r == nil {
		return nil
	}
	if inline != nil && (len(inline.Properties)+len(inline.Attributes)+len(inline.Interfaces) > 0 || inline.StateWaits != nil) {
		r = n.assignRelationship(r, inline, a.Name.Range)
	}
	if missing := link.Missing(r.of.Properties, r.template.Properties); missing != nil {
		owner := "the relationship of requirement " + strconv.Quote(definition.Name)
		n.scope.ReportMissing(owner, a.Name.Range, r.of.Properties, missing)
	}
	return r.template
}

// relationshipBase returns nil after an error. named is the template's name, or else a type's, or absent.
func (n *normalizer) relationshipBase(definition *modelv1.RequirementDefinition, named syntax.Name, template *syntax.Relationship) *relationship {
	key := relationshipKey{definition: definition, typeName: cmp.Or(definition.GetRelationshipType(), normative.RootRelationship)}
	switch {
	case template != nil:
		template = n.copyRelationship(template)
		key.template = named.Text
		if key.typeName = n.scope.Resolve(syntax.RelationshipKind, template.Type); key.typeName != "" {
			key.typeName = n.narrower(syntax.RelationshipKind, definition.GetRelationshipType(), syntax.Name{Text: template.Type.Text, Range: named.Range})
		}
	case n.scope.Knows(syntax.RelationshipKind, named.Text):
		key.typeName = n.narrower(syntax.RelationshipKind, definition.GetRelationshipType(), named)
	case named.Given():
		if named.Text != "" && !n.scope.Incomplete() {
			n.diagnostics.Errorf(diag.UnknownType, named.Range, "there is no relationship template or relationship type %q", named.Text).
				Suggest(named.Text, n.scope.Names(syntax.RelationshipKind)).Suggest(named.Text, maps.Keys(n.relationships))
		}
		return nil
	}
	if r := n.relationshipBases[key]; r != nil {
		return r
	}
	t := n.scope.Relationship(key.typeName, definition)
	if t == nil {
		return nil
	}
	r := &relationship{of: t, interfaces: t.Interfaces, template: &modelv1.RelationshipTemplate{
		Name: key.template, Type: t.Name, StateWaits: t.StateWaits, Interfaces: implemented(t.Interfaces),
		Properties: link.Defaults(t.Properties), Attributes: link.Defaults(t.Attributes),
	}}
	if template != nil {
		r = n.assignRelationship(r, template, template.Name.Range)
	}
	n.relationshipBases[key] = r
	return r
}

func (n *normalizer) assignRelationship(base *relationship, d *syntax.Relationship, at *modelv1.Range) *relationship {
	t, from := base.of, base.template
	interfaces := n.scope.Interfaces(t.Name, base.interfaces, d.Interfaces)
	return &relationship{of: t, interfaces: interfaces, template: &modelv1.RelationshipTemplate{
		Name:       from.Name,
		Range:      at,
		Type:       t.Name,
		Properties: n.scope.Assign(link.Property, t.Name, t.Properties, from.Properties, d.Properties),
		Attributes: n.assignAttributes(t.Name, t.Attributes, t.Properties, from.Attributes, d.Attributes),
		Interfaces: implemented(interfaces),
		StateWaits: cmp.Or(d.StateWaits, from.StateWaits),
	}}
}

// checkUnusedRelationships checks the templates that no requirement has had checked.
func (n *normalizer) checkUnusedRelationships(templates []*syntax.Relationship) {
	used := map[string]bool{}
	for key := range n.relationshipBases {
		used[key.template] = true
	}
	for _, template := range templates {
		if !used[template.Name.Text] {
			if r := n.relationshipBase(nil, template.Name, template); r != nil {
				n.dropped.Relationships = append(n.dropped.Relationships, r.template)
			}
		}
	}
}
