package link

import (
	"cmp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// refineSchema narrows a schema's type, and adds to its validations. where is the refined definition.
func (s Scope) refineSchema(parent *modelv1.Schema, d *syntax.Schema, where *modelv1.Range) *modelv1.Schema {
	if d == nil {
		return parent
	}
	if !d.Type.Given() {
		return s.collection(parent, d)
	}
	name := s.narrow(syntax.DataKind, parent.GetType(), d.Type, where, s.diagnostics.Errorf)
	s.pending.dataTypes = append(s.pending.dataTypes, name)
	narrowed := &modelv1.Schema{Type: name}
	if name != "" && s.Derives(syntax.DataKind, name, parent.GetType()) {
		narrowed.Validations, narrowed.Key, narrowed.Entry = parent.GetValidations(), parent.GetKey(), parent.GetEntry()
		narrowed.External = parent.GetExternal()
		if s.names.File.Overrides && len(d.Validations) > 0 {
			narrowed.Validations = nil
		}
		s.typeClausesLater(narrowed, "")
	}
	return s.collection(narrowed, d)
}

// collection is schema for a definition, whose key and entry are checked once its type is whole.
func (s Scope) collection(parent *modelv1.Schema, d *syntax.Schema) *modelv1.Schema {
	refined := s.schema(parent, d, "")
	if name := refined.GetType(); d.Key != nil || d.Entry != nil || name == schema.List || name == schema.Map {
		s.pending.collections = append(s.pending.collections, pendingCollection{s, refined, d})
	}
	return refined
}

// schema adds d's validations, key and entry. dataType names the type whose own schema this is, if any.
func (s Scope) schema(parent *modelv1.Schema, d *syntax.Schema, dataType string) *modelv1.Schema {
	if len(d.Validations)+len(d.External) == 0 && d.Key == nil && d.Entry == nil {
		return parent
	}
	refined := &modelv1.Schema{
		Type:        parent.GetType(),
		Validations: slices.Concat(parent.GetValidations(), d.Validations),
		External:    slices.Concat(parent.GetExternal(), d.External),
		Key:         s.refineSchema(parent.GetKey(), d.Key, nil),
		Entry:       s.refineSchema(parent.GetEntry(), d.Entry, nil),
	}
	s.typeClausesLater(refined, dataType)
	return refined
}

// pendingCollection is a schema whose key and entry must suit its type (2.0 section 9.3).
type pendingCollection struct {
	scope    Scope
	schema   *modelv1.Schema
	declared *syntax.Schema
}

func (p pendingCollection) check() {
	s, name, d := p.scope, p.schema.GetType(), p.declared
	if name == "" {
		return
	}
	inherited := s.types[syntax.DataKind][name].GetSchema()
	base := cmp.Or(inherited.GetType(), name)
	isCollection := base == schema.List || base == schema.Map
	switch {
	case d.Key == nil:
	case base != schema.Map:
		s.Slipf(diag.InvalidSchema, d.Key.Range, `only a map has a "key_schema", and this is of type %q`, name)
	case !s.Derives(syntax.DataKind, p.schema.GetKey().GetType(), schema.String):
		s.diagnostics.Warnf(diag.Nonstandard, d.Key.Range, "the keys of a map should be of a type that derives from string")
	}
	if d.Entry != nil && !isCollection {
		s.Slipf(diag.InvalidSchema, d.Entry.Range, `only a list or a map has an "entry_schema", and this is of type %q`, name)
	}
	if name == base && isCollection && p.schema.GetEntry() == nil && d.Type.Given() && !s.names.File.Version1 {
		s.diagnostics.Warnf(diag.Nonstandard, d.Type.Range, `a %s should have an "entry_schema"`, name).Hintf("without one, any entry is allowed")
	}
	s.checkNarrowed(inherited.GetKey(), p.schema.GetKey(), d.Key)
	s.checkNarrowed(inherited.GetEntry(), p.schema.GetEntry(), d.Entry)
}

// checkNarrowed reports a key or entry schema that does not refine that of the data type.
func (s Scope) checkNarrowed(ofType, own *modelv1.Schema, d *syntax.Schema) {
	if d != nil && d.Type.Given() && !s.Derives(syntax.DataKind, own.GetType(), ofType.GetType()) {
		s.Slipf(diag.InvalidRefinement, d.Type.Range, "data type %q does not derive from %q, which it refines", own.GetType(), ofType.GetType())
	}
}
