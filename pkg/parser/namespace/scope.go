package namespace

import (
	"fmt"
	"iter"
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
	// qualifier is the profile or the 1.x namespace that the file's types belong to.
	qualifier string
}

type imported struct {
	prefix string
	scope  *Scope
}

// view is a file together with those that it imports with no prefix, directly or not.
type view struct {
	scopes   []*Scope
	contains map[*Scope]bool
	prefixed []imported
}

func (s *Scope) namespace() *view {
	if s.view == nil {
		s.view = newView(s)
	}
	return s.view
}

func newView(roots ...*Scope) *view {
	v := &view{contains: map[*Scope]bool{}}
	for _, root := range roots {
		v.add(root)
	}
	for next := 0; next < len(v.scopes); next++ { //nolint:intrange // The list grows as it is walked.
		for _, i := range v.scopes[next].imports {
			if i.prefix != "" {
				v.prefixed = append(v.prefixed, i)
			} else {
				v.add(i.scope)
			}
		}
	}
	return v
}

func (v *view) add(scope *Scope) {
	if !v.contains[scope] {
		v.contains[scope] = true
		v.scopes = append(v.scopes, scope)
	}
}

// choose returns which of the declarations of one name is meant in the view, or nil.
func (v *view) choose(declarations []*Declaration) *Declaration {
	var chosen *Declaration
	for _, d := range declarations {
		if v.contains[d.Scope] && (chosen == nil || d.Scope.hides(chosen.Scope)) {
			chosen = d
		}
	}
	return chosen
}

// hides reports whether this file's types take the place of those of another, which it imports.
func (s *Scope) hides(other *Scope) bool {
	return s.namespace().contains[other] && !other.namespace().contains[s]
}

// seesBuiltIn reports whether the built-in types need no prefix here (2.0 section 6.7.2).
func (s *Scope) seesBuiltIn() bool { return s.File.Version1 || s.namespace().contains[s.set.simple] }

// Lookup returns the type that a name means in this file, or nil. The file's
// own types and imported ones hide the shorthand names of built-in types.
func (s *Scope) Lookup(kind syntax.Kind, name string) *Declaration {
	if d := s.find(key{kind, name}, map[visit]bool{}); d != nil {
		return d
	}
	if d := s.set.builtIn[key{kind, strings.TrimPrefix(name, normative.Prefix)}]; d != nil && s.seesBuiltIn() {
		return d.decoded()
	}
	// A 1.x file often counts on the main file to import what it uses.
	if s.File.Version1 && s != s.set.Entry {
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
		if !ok || rest == "" || rest[0] != ':' && (rest[0] != '.' || !s.File.Version1) || visited[visit{i.scope, rest}] {
			continue
		}
		visited[visit{i.scope, rest}] = true
		if d := i.scope.find(key{k.kind, rest[1:]}, visited); d != nil {
			return d
		}
	}
	if s.namespace().contains[s.set.simple] {
		return s.set.builtIn[k].decoded()
	}
	return nil
}

func (s *Scope) declaredHere(k key) *Declaration { return s.namespace().choose(s.set.declared[k]) }

// Names yields the names of a kind that this file can use, for suggestions.
func (s *Scope) Names(kind syntax.Kind) iter.Seq[string] {
	return func(yield func(string) bool) {
		more := s.yieldNames(kind, "", s.seesBuiltIn(), yield)
		for _, i := range s.namespace().prefixed {
			more = more && i.scope.yieldNames(kind, i.prefix+":", i.scope.namespace().contains[s.set.simple], yield)
		}
	}
}

// yieldNames yields those of this file's namespace, and reports whether more are wanted.
func (s *Scope) yieldNames(kind syntax.Kind, prefix string, builtIn bool, yield func(string) bool) bool {
	for k := range s.set.builtIn {
		if builtIn && k.kind == kind && !yield(prefix+k.name) {
			return false
		}
	}
	for _, scope := range s.namespace().scopes {
		for _, t := range scope.File.Types {
			if t.Kind == kind && !yield(prefix+t.Name.Text) {
				return false
			}
		}
	}
	return true
}

// Hint says how this file could come to use a name that it cannot, or returns "".
func (s *Scope) Hint(kind syntax.Kind, name string) string {
	for _, i := range s.namespace().prefixed {
		if prefixed := i.prefix + ":" + name; s.Lookup(kind, prefixed) != nil {
			return fmt.Sprintf("did you mean %q?", prefixed)
		}
	}
	if s.set.builtIn[key{kind, strings.TrimPrefix(name, normative.Prefix)}] != nil {
		return fmt.Sprintf(`TOSCA 2.0 has it only by an import: add "- profile: %s"`, normative.ProfileNames()[0])
	}
	return ""
}

// Incomplete reports whether an import has failed. A name that seems unknown
// may then be in the missing file, and is not worth an error of its own.
func (s *Scope) Incomplete() bool { return s.set.incomplete }
