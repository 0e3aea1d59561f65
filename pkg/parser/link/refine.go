package link

import (
	"iter"
	"maps"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// overlay returns the inherited entries with each declaration applied. With no
// declarations it is the inherited map itself. refine returns no entry for one it rejects.
func overlay[D, T any](inherited map[string]*T, declarations []D, refine func(map[string]*T, D) (string, *T)) map[string]*T {
	if len(declarations) == 0 {
		return inherited
	}
	all := make(map[string]*T, len(inherited)+len(declarations))
	maps.Copy(all, inherited)
	for _, d := range declarations {
		if name, refined := refine(all, d); refined != nil {
			all[name] = refined
		}
	}
	return all
}

// narrow returns the type that a refinement names, or else the inherited one,
// and reports one that does not derive from the inherited one.
func (s Scope) narrow(kind syntax.Kind, inherited string, name syntax.Name, where *modelv1.Range, report diag.Reporter) string {
	if !name.Given() {
		return inherited
	}
	named := s.Resolve(kind, name)
	switch {
	case s.Derives(kind, named, inherited):
	case named == normative.Container && s.Derives(kind, inherited, named):
		// What later versions call Compute, 1.0 calls Container.
		return inherited
	default:
		report(diag.InvalidRefinement, name.Range, "%s %q does not derive from %q, which it refines", kind, named, inherited).
			Relatedf(where, "the refined definition is here")
	}
	return named
}

// Slipf reports a departure from the standard that real 1.x files make: a warning there, an error elsewhere.
func (s Scope) Slipf(code diag.Code, at *modelv1.Range, format string, args ...any) diag.Finding {
	if s.names.File.Version1 {
		return s.diagnostics.Warnf(code, at, format, args...)
	}
	return s.diagnostics.Errorf(code, at, format, args...)
}

// needs reports a new definition that lacks a key which only a refinement may leave out.
func (s Scope) needs(key, what string, name syntax.Name, inherited iter.Seq[string]) {
	if !s.orphan {
		s.diagnostics.Errorf(diag.MissingKey, name.Range, "%s %q needs %q, as it refines no inherited %s", what, name.Text, key, what).
			Suggest(name.Text, inherited).Sensitive(schema.SensitiveName(name.Text))
	}
}
