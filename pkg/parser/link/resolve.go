package link

import (
	"iter"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// Resolve returns the full name of a type. It returns "" if no name is given,
// or if the type is unknown or has an unknown ancestor, which is reported.
func (s Scope) Resolve(kind syntax.Kind, name syntax.Name) string {
	if primitive := s.primitive(name.Text); kind == syntax.DataKind && primitive != "" {
		if primitive == schema.Scalar {
			s.diagnostics.Errorf(diag.InvalidSchema, name.Range, "%q is abstract, so no value can have it as its type", name.Text).
				Hintf(`derive a data type from it, and give that "units"`)
			return ""
		}
		return primitive
	}
	d := s.declaration(kind, name)
	if d == nil || s.lineage(d).broken {
		return ""
	}
	return d.FullName
}

// primitive returns the built-in data type that a name means in this file, or "".
func (s Scope) primitive(name string) string {
	switch {
	case !slices.Contains(s.names.File.Primitives, name):
		return ""
	case name == "null":
		return schema.Nil
	}
	return name
}

// Knows reports whether a name means a type in this file.
func (s Scope) Knows(kind syntax.Kind, name string) bool { return s.names.Lookup(kind, name) != nil }

// Incomplete reports whether a failed import may account for an unknown name.
func (s Scope) Incomplete() bool { return s.names.Incomplete() }

// Names yields the names of a kind that this file can use.
func (s Scope) Names(kind syntax.Kind) iter.Seq[string] {
	if kind != syntax.DataKind {
		return s.names.Names(kind)
	}
	return func(yield func(string) bool) {
		for _, name := range s.names.File.Primitives {
			if !yield(name) {
				return
			}
		}
		s.names.Names(kind)(yield)
	}
}

func (s Scope) declaration(kind syntax.Kind, name syntax.Name) *namespace.Declaration {
	if name.Text == "" {
		return nil
	}
	d := s.names.Lookup(kind, name.Text)
	if d != nil || s.Incomplete() {
		return d
	}
	finding := s.diagnostics.Errorf(diag.UnknownType, name.Range, "there is no %s %q", kind, name.Text)
	for other := range syntax.Kinds {
		if s.Knows(other, name.Text) {
			finding.Hintf("there is only the %s of that name", other)
		}
	}
	finding.Suggest(name.Text, s.Names(kind))
	if hint := s.names.Hint(kind, name.Text); hint != "" {
		finding.Hintf("%s", hint)
	}
	return nil
}

// resolveList resolves a list of allowed types, which replaces the inherited one if it is given, and may only narrow it.
func (s Scope) resolveList(kind syntax.Kind, inherited []string, names []syntax.Name) []string {
	if names == nil {
		return inherited
	}
	var resolved []string
	for _, name := range names {
		fullName := s.Resolve(kind, name)
		if fullName == "" {
			continue
		}
		resolved = append(resolved, fullName)
		allows := func(allowed string) bool { return s.Derives(kind, fullName, allowed) }
		if len(inherited) > 0 && name.Range != nil && !slices.ContainsFunc(inherited, allows) {
			s.Slipf(diag.InvalidRefinement, name.Range, "%s %q is not among those of the list that this one refines", kind, fullName).
				Hintf("it must be, or derive from: %s", strings.Join(inherited, ", "))
		}
	}
	return resolved
}

func (s Scope) resolveMentions() {
	for _, mention := range s.names.File.Mentions {
		name := syntax.Name{Text: mention.Argument.GetText(), Range: mention.Argument.GetRange()}
		if !mention.OrOther || s.Knows(mention.Kind, name.Text) {
			mention.Argument.Kind = &modelv1.Value_Text{Text: s.Resolve(mention.Kind, name)}
		}
	}
}

// unresolved stands for a type that has been reported, where "" would mean that none is named.
const unresolved = "?"
