package link

import (
	"cmp"
	"maps"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// flatten applies a declaration to its parent. It flattens only types of
// earlier kinds on the way, and leaves data types to settle, so it cannot loop.
func (l *Linker) flatten(d *namespace.Declaration) *modelv1.Type {
	if t := l.types[d.Kind][d.FullName]; t != nil {
		return t
	}
	lineage := l.lineage(d)
	t := &modelv1.Type{}
	if lineage.parent != nil {
		t = inheritedFrom(l.flatten(lineage.parent))
	} else if schema.IsPrimitive(lineage.primitive) {
		t.Schema = &modelv1.Schema{Type: lineage.primitive}
	}
	t.Name, t.Ancestors = d.FullName, lineage.ancestors
	Scope{Linker: l, names: d.Scope, orphan: lineage.broken}.apply(t, d.Type)
	for _, restated := range d.Restatements {
		s := l.In(restated.Scope)
		if parent := s.Resolve(d.Kind, restated.Parent); !s.Derives(d.Kind, d.FullName, parent) {
			l.diagnostics.Errorf(diag.InvalidRefinement, restated.Parent.Range, "built-in %s %q does not derive from %q", d.Kind, d.FullName, parent)
		}
		s.apply(t, restated.Type)
	}
	l.types[d.Kind][d.FullName] = t
	return t
}

// inheritedFrom returns a type that shares all that a child of parent inherits.
func inheritedFrom(parent *modelv1.Type) *modelv1.Type {
	return &modelv1.Type{
		Properties:             parent.Properties,
		Attributes:             parent.Attributes,
		Interfaces:             parent.Interfaces,
		Capabilities:           parent.Capabilities,
		Requirements:           parent.Requirements,
		Artifacts:              parent.Artifacts,
		ValidSourceNodeTypes:   parent.ValidSourceNodeTypes,
		ValidTargetNodeTypes:   parent.ValidTargetNodeTypes,
		ValidCapabilityTypes:   parent.ValidCapabilityTypes,
		ValidRelationshipTypes: parent.ValidRelationshipTypes,
		StateWaits:             parent.StateWaits,
		Schema:                 parent.Schema,
		Units:                  parent.Units,
		Interface:              parent.Interface,
		MimeType:               parent.MimeType,
		FileExtensions:         parent.FileExtensions,
		Processor:              parent.Processor,
		MemberNodeTypes:        parent.MemberNodeTypes,
		MemberGroupTypes:       parent.MemberGroupTypes,
	}
}

func (s Scope) apply(t *modelv1.Type, d *syntax.Type) {
	t.Range, t.Description, t.Version, t.Metadata = d.Name.Range, cmp.Or(d.Description, t.Description), d.Version, d.Metadata
	t.Properties = s.definitions(Property, t.Properties, d.Properties)
	t.Attributes = s.definitions(Attribute, t.Attributes, d.Attributes)
	t.Capabilities = s.capabilities(t.Capabilities, d.Capabilities)
	t.Requirements = s.requirements(t.Requirements, d.Requirements)
	t.Artifacts = s.artifacts(t.Artifacts, d.Artifacts)
	t.Interfaces = s.BindArtifacts(s.interfaces(t.Interfaces, d.Interfaces), t.Artifacts)
	t.ValidSourceNodeTypes = s.resolveList(syntax.NodeKind, t.ValidSourceNodeTypes, d.ValidSourceNodeTypes)
	t.ValidCapabilityTypes = s.resolveList(syntax.CapabilityKind, t.ValidCapabilityTypes, d.ValidCapabilityTypes)
	t.ValidTargetNodeTypes = s.resolveList(syntax.NodeKind, t.ValidTargetNodeTypes, d.ValidTargetNodeTypes)
	t.ValidRelationshipTypes = s.resolveList(syntax.RelationshipKind, t.ValidRelationshipTypes, d.ValidRelationshipTypes)
	t.StateWaits = cmp.Or(d.StateWaits, t.StateWaits)
	t.MimeType = cmp.Or(d.MIMEType, t.MimeType)
	if d.FileExtensions != nil {
		t.FileExtensions = d.FileExtensions
	}
	t.Processor = s.processor(t.Processor, d.Processor)
	switch d.Kind {
	case syntax.DataKind:
		s.applyData(t, d)
	case syntax.FunctionKind:
		s.applyFunction(t, d)
	case syntax.GroupKind, syntax.PolicyKind:
		s.applyMembers(t, d)
	case syntax.InterfaceKind:
		for _, input := range d.Interface.Inputs {
			if input.Short && t.Interface.GetInputs()[input.Name.Text] == nil {
				s.needs("type", "input", input.Name, maps.Keys(t.Interface.GetInputs()))
			}
		}
		t.Interface = s.refineInterface(t.Interface, &d.Interface, true)
		t.Interface.Type = t.Name
	}
}

func (s Scope) applyData(t *modelv1.Type, d *syntax.Type) {
	t.Units = cmp.Or(d.Units, s.scalar(t.Units, d))
	if len(d.Properties) > 0 && (t.Schema.GetType() != "" || t.Units != nil) {
		s.diagnostics.Errorf(diag.InvalidRefinement, d.Properties[0].Name.Range,
			"data type %q derives from %q, so it cannot have properties", d.Name.Text, d.Parent.Text)
	}
	t.Schema = s.schema(t.Schema, &d.Schema, t.Name)
	if s.orphan {
		return
	}
	if d.Schema.Key != nil || d.Schema.Entry != nil {
		own := &modelv1.Schema{Type: cmp.Or(t.Schema.GetType(), t.Name), Key: t.Schema.GetKey(), Entry: t.Schema.GetEntry()}
		s.pending.collections = append(s.pending.collections, pendingCollection{s, own, &d.Schema})
	}
	// 2.0 section 9.2.
	switch base := s.primitive(d.Parent.Text); {
	case s.names.File.Version1:
	case (base == schema.List || base == schema.Map) && d.Schema.Entry == nil:
		s.diagnostics.Errorf(diag.MissingKey, d.Name.Range, `data type %q derives from %s, so it needs "entry_schema"`, d.Name.Text, base)
	case !d.Parent.Given() && len(d.Properties)+len(d.Scalar.Keys) == 0:
		s.diagnostics.Warnf(diag.Nonstandard, d.Name.Range, `data type %q should have "derived_from" or "properties"`, d.Name.Text).
			Hintf("with neither, it allows any value")
	}
}
