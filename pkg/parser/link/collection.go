package link

import (
	"cmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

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
