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
	// FullName never depends on an importer's prefix. It is "name@profile" in a
	// profile and "name@namespace" in a 1.x file that declares one. Otherwise it
	// is the declared name or, where another type has a better claim to that, "name@file".
	FullName string
	// Restatements add to a built-in type, for the whole template.
	Restatements []*Declaration

	// replaceable marks a non-normative type, which gives way to a template's own.
	replaceable bool
	// decode gives a built-in declaration its Type.
	decode func() *syntax.Type
}

// Declaration returns the type that has a full name, or nil.
func (s *Set) Declaration(kind syntax.Kind, fullName string) *Declaration {
	return s.byFullName[key{kind, fullName}].decoded()
}

func (s *Set) declare() {
	s.declareBuiltIn()
	s.qualify()
	s.declared = map[key][]*Declaration{}
	var own []*Declaration
	for _, scope := range s.Scopes {
		for _, t := range scope.File.Types {
			if d := (&Declaration{Type: t, Scope: scope}); s.add(d) {
				own = append(own, d)
			}
		}
	}
	var repeated []key
	for _, d := range own {
		s.giveFullName(d)
		if k := (key{d.Kind, d.Name.Text}); len(s.declared[k]) > 1 && s.declared[k][0] == d {
			repeated = append(repeated, k)
		}
	}
	s.declareTopologyFunctions()
	if len(repeated) > 0 {
		for within := range s.namespaces {
			s.checkDuplicates(within, repeated)
		}
	}
}

// qualify gives a profile's name to its file and to those that it imports, as
// far as one that has a name of its own (2.0 section 6.7.1).
func (s *Set) qualify() {
	var spread func(*Scope, string)
	spread = func(scope *Scope, profile string) {
		scope.qualifier = profile
		for _, i := range scope.imports {
			// Of two profiles that share a file, the same one must win whichever is imported first.
			if to := i.scope; to != s.simple && !to.File.Profile.Given() && (to.qualifier == "" || profile < to.qualifier) {
				spread(to, profile)
			}
		}
	}
	for _, scope := range s.Scopes {
		if scope.File.Profile.Text != "" {
			spread(scope, scope.File.Profile.Text)
		}
	}
	for _, scope := range s.Scopes {
		if scope.File.Namespace != "" {
			scope.qualifier = scope.File.Namespace
		}
	}
}

// add reports whether a declaration makes a new type.
func (s *Set) add(d *Declaration) bool {
	k := key{d.Kind, d.Name.Text}
	if d.Kind == syntax.DataKind && slices.Contains(d.Scope.File.Primitives, k.name) {
		s.diagnostics.Errorf(diag.DuplicateName, d.Name.Range, "%q is a primitive type, and cannot be declared", k.name)
		return false
	}
	original := s.builtIn[k].decoded()
	if original != nil && !original.replaceable && d.Scope.seesBuiltIn() && (k.name == original.FullName || strings.HasPrefix(k.name, "tosca.")) {
		// A relationship type is restated to give it a state_wait.
		if d.Kind != syntax.RelationshipKind {
			s.diagnostics.Warnf(diag.Nonstandard, d.Name.Range, "%s %q is built in, so this declaration only adds to it", d.Kind, k.name)
		}
		d.FullName = original.FullName
		original.Restatements = append(original.Restatements, d)
		s.Declarations = append(s.Declarations, original)
		return false
	}
	s.declared[k] = append(s.declared[k], d)
	s.Declarations = append(s.Declarations, d)
	return true
}

func (s *Set) giveFullName(d *Declaration) {
	k := key{d.Kind, d.Name.Text}
	reserved := hidesBuiltIn(d) || d.Kind == syntax.DataKind && schema.IsPrimitive(k.name)
	isRival := func(other *Declaration) bool { return other != d && other.Scope.qualifier == "" }
	switch {
	case d.Scope.qualifier != "":
		d.FullName = k.name + "@" + d.Scope.qualifier
	case !reserved && (s.Entry.declaredHere(k) == d || !slices.ContainsFunc(s.declared[k], isRival)):
		d.FullName = k.name
	default:
		d.FullName = k.name + "@" + d.Scope.origin()
	}
	switch taken := s.byFullName[key{d.Kind, d.FullName}]; {
	case taken == nil:
	case taken.replaceable:
		s.addBuiltIn(d.Kind, d)
	default:
		d.FullName = k.name + "@" + d.Scope.origin()
	}
	s.byFullName[key{d.Kind, d.FullName}] = d
}

// origin names a file in a way that does not depend on where the package's root is.
func (s *Scope) origin() string {
	if isGathered(s.File.Path) {
		return s.File.Path
	}
	return relative(s.set.Paths[0], s.File.Path)
}

// namespaces yields each namespace: the entry's own, those of Others, and each that an import's prefix names.
func (s *Set) namespaces(yield func(*view) bool) {
	for _, top := range append([]*Scope{s.Entry}, s.Others...) {
		if !yield(top.namespace()) {
			return
		}
	}
	for _, scope := range s.Scopes {
		byPrefix := map[string][]*Scope{}
		for _, i := range scope.imports {
			if i.prefix != "" {
				byPrefix[i.prefix] = append(byPrefix[i.prefix], i.scope)
			}
		}
		for _, roots := range byPrefix {
			if !yield(newView(roots...)) {
				return
			}
		}
	}
}

// checkDuplicates reports each of the names that two files of one namespace declare.
func (s *Set) checkDuplicates(within *view, names []key) {
	for _, k := range names {
		winner := within.choose(s.declared[k])
		for _, d := range s.declared[k] {
			switch {
			case d == winner || !within.contains[d.Scope]:
			case winner.Scope.hides(d.Scope):
				s.diagnostics.Warnf(diag.Nonstandard, winner.Name.Range, "%s %q hides the imported one of that name", d.Kind, k.name).
					Relatedf(d.Name.Range, "this one is hidden").
					Hintf("rename one, or import its file with a namespace prefix")
			default:
				s.diagnostics.Errorf(diag.DuplicateName, d.Name.Range, "%s %q is declared twice", d.Kind, k.name).
					Relatedf(winner.Name.Range, "it is also declared here").
					Hintf("rename one, or import its file with a namespace prefix")
			}
		}
	}
}
