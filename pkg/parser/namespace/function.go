package namespace

import (
	"github.com/tutti-tosca/tutti/pkg/function"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// declareTopologyFunctions declares the functions inside the entry's topology.
// One that has the name of a function outside it refines that (2.0 section 10.4).
func (s *Set) declareTopologyFunctions() {
	for _, t := range s.Entry.File.Functions {
		d := &Declaration{Type: t, Scope: s.Entry, FullName: t.Name.Text}
		if refined := s.Entry.Lookup(syntax.FunctionKind, t.Name.Text); refined != nil {
			d.FullName = refined.FullName
			refined.Restatements = append(refined.Restatements, d)
		} else if s.add(d) {
			s.giveFullName(d)
		}
	}
}

// hidesBuiltIn reports whether a function needs a full name that tells it from a built-in one.
func hidesBuiltIn(d *Declaration) bool {
	_, builtIn := function.Lookup(d.Name.Text)
	return builtIn && d.Kind == syntax.FunctionKind
}
