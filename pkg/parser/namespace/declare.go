package namespace

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// Declaration is a type with the scope in which its names are read.
type Declaration struct {
	*syntax.Type
	Scope *Scope
	// FullName is the declared name. Where another namespace has taken that, it is "name@file".
	FullName string
	// Restatements add to a built-in type, for the whole template.
	Restatements []*Declaration
}

// Declaration returns the type that has a full name, or nil.
func (s *Set) Declaration(kind syntax.Kind, fullName string) *Declaration {
	return s.byFullName[key{kind, fullName}]
}

func (s *Set) declare() {
	s.declareBuiltIn()
	s.declared = map[key][]*Declaration{}
	for _, scope := range s.Scopes {
		for _, t := range scope.File.Types {
			s.add(&Declaration{Type: t, Scope: scope, FullName: t.Name.Text})
		}
	}
	s.declareTopologyFunctions()
	s.checkDuplicates(s.Entry)
	for _, scope := range s.Scopes {
		for _, i := range scope.imports {
			if i.prefix != "" && i.scope != nil {
				s.checkDuplicates(i.scope)
			}
		}
	}
}

func (s *Set) add(d *Declaration) {
	k := key{d.Kind, d.Name.Text}
	if d.Kind == syntax.DataKind && slices.Contains(d.Scope.File.Primitives, k.name) {
		s.diagnostics.Errorf(diag.DuplicateName, d.Name.Range, "%q is a primitive type, and cannot be declared", k.name)
		return
	}
	if original := s.builtIn[k]; original != nil && (k.name == original.FullName || strings.HasPrefix(k.name, "tosca.")) {
		// A relationship type is restated to give it a state_wait.
		if d.Kind != syntax.RelationshipKind {
			s.diagnostics.Warnf(diag.Nonstandard, d.Name.Range, "%s %q is built in, so this declaration only adds to it", d.Kind, k.name)
		}
		d.FullName = original.FullName
		original.Restatements = append(original.Restatements, d)
		s.Declarations = append(s.Declarations, original)
		return
	}
	if s.byFullName[k] != nil || hidesBuiltIn(d) || d.Kind == syntax.DataKind && schema.IsPrimitive(k.name) {
		d.FullName += "@" + d.Scope.File.Path
	}
	s.byFullName[key{d.Kind, d.FullName}] = d
	s.declared[k] = append(s.declared[k], d)
	s.Declarations = append(s.Declarations, d)
}

// checkDuplicates reports a name that two files of one namespace declare.
func (s *Set) checkDuplicates(root *Scope) {
	for _, scope := range root.namespace().scopes {
		for _, t := range scope.File.Types {
			if first := root.declaredHere(key{t.Kind, t.Name.Text}); first != nil && first.Type != t {
				s.diagnostics.Errorf(diag.DuplicateName, t.Name.Range, "%s %q is declared twice", t.Kind, t.Name.Text).
					Relatedf(first.Name.Range, "it is also declared here").
					Hintf("rename one, or import its file with a namespace prefix")
			}
		}
	}
}
