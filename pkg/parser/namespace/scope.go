package namespace

import (
	"iter"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// Scope is one file, and the names that it can use.
type Scope struct {
	File *syntax.File

	set     *Set
	imports []imported
	view    *view
}

type imported struct {
	prefix string
	// scope is nil if the import failed.
	scope *Scope
}

// view is a file together with those that it imports with no prefix, directly or not.
type view struct {
	scopes   []*Scope
	contains map[*Scope]bool
	prefixed []imported
}

func (s *Scope) namespace() *view {
	if s.view != nil {
		return s.view
	}
	v := &view{scopes: []*Scope{s}, contains: map[*Scope]bool{s: true}}
	for next := 0; next < len(v.scopes); next++ {
		for _, i := range v.scopes[next].imports {
			switch {
			case i.scope == nil:
			case i.prefix != "":
				v.prefixed = append(v.prefixed, i)
			case !v.contains[i.scope]:
				v.contains[i.scope] = true
				v.scopes = append(v.scopes, i.scope)
			}
		}
	}
	s.view = v
	return v
}

// Lookup returns the type that a name means in this file, or nil. The file's
// own types and imported ones hide the shorthand names of built-in types.
func (s *Scope) Lookup(kind syntax.Kind, name string) *Declaration {
	if d := s.find(key{kind, name}, map[visit]bool{}); d != nil {
		return d
	}
	if d := s.set.builtIn[key{kind, strings.TrimPrefix(name, normative.Prefix)}]; d != nil {
		return d
	}
	// A 1.x file often counts on the main file to import what it uses.
	if s.File.Lenient && s != s.set.Entry {
		return s.set.Entry.Lookup(kind, name)
	}
	return nil
}

// visit keeps files that import one another with prefixes from being searched over and over.
type visit struct {
	scope *Scope
	name  string
}

func (s *Scope) find(k key, visited map[visit]bool) *Declaration {
	if d := s.declaredHere(k); d != nil {
		return d
	}
	for _, i := range s.namespace().prefixed {
		rest, ok := strings.CutPrefix(k.name, i.prefix)
		// Some 1.x files join the prefix with a dot.
		if !ok || rest == "" || rest[0] != ':' && (rest[0] != '.' || !s.File.Lenient) || visited[visit{i.scope, rest}] {
			continue
		}
		visited[visit{i.scope, rest}] = true
		if d := i.scope.find(key{k.kind, rest[1:]}, visited); d != nil {
			return d
		}
	}
	return nil
}

func (s *Scope) declaredHere(k key) *Declaration {
	for _, d := range s.set.declared[k] {
		if s.namespace().contains[d.Scope] {
			return d
		}
	}
	return nil
}

// Names yields the names of a kind that this file can use, for suggestions.
func (s *Scope) Names(kind syntax.Kind) iter.Seq[string] {
	var names []string
	for k := range s.set.builtIn {
		if k.kind == kind {
			names = append(names, k.name)
		}
	}
	add := func(prefix string, from *Scope) {
		for _, scope := range from.namespace().scopes {
			for _, t := range scope.File.Types {
				if t.Kind == kind {
					names = append(names, prefix+t.Name.Text)
				}
			}
		}
	}
	add("", s)
	for _, i := range s.namespace().prefixed {
		add(i.prefix+":", i.scope)
	}
	return slices.Values(names)
}

// Incomplete reports whether an import has failed. A name that seems unknown
// may then be in the missing file, and is not worth an error of its own.
func (s *Scope) Incomplete() bool {
	return slices.ContainsFunc(s.set.Scopes, func(scope *Scope) bool {
		return slices.ContainsFunc(scope.imports, func(i imported) bool { return i.scope == nil })
	})
}
