// Package link turns declarations into flattened types: it resolves names,
// applies derivation and refinement, and checks defaults and validations.
//
// A type is linked when it is first asked for, so a template pays only for the
// built-in types that it uses. A derived type shares every definition that it
// does not refine. A name that cannot be resolved becomes "", which allows
// anything, so that one mistake gives one error.
package link

import (
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// Linker links the types of one template.
type Linker struct {
	set         *namespace.Set
	diagnostics *diag.List
	checker     schema.Checker

	types    [syntax.Kinds]map[string]*modelv1.Type
	lineages map[*namespace.Declaration]*lineage
	pending  pending
	// clauses holds each validation once its operands have a type, or nil if it is faulty.
	clauses map[*modelv1.Value]*modelv1.Value
	// additions holds what each requirement definition adds to its relationship type.
	additions map[*modelv1.RequirementDefinition][]addition
	// written holds the text of each implementation artifact that may be an artifact's name.
	written    map[*modelv1.Artifact]string
	unitTables map[*modelv1.Units]unitTable
	// final holds the parameters whose value or mapping a 2.0 type has fixed.
	final   map[*modelv1.Definition]bool
	secrets []*modelv1.Range

	hasProcessors bool
}

// Scope links and checks what one file declares.
type Scope struct {
	*Linker
	names *namespace.Scope
	// orphan is set within a type whose parent is unknown, and may hold what seems to be missing.
	orphan bool
	// assigning is set within a template, whose values a copy of it may replace.
	assigning bool
}

// New links and checks every type that the files declare.
func New(set *namespace.Set, diagnostics *diag.List) *Linker {
	l := &Linker{
		set: set, diagnostics: diagnostics,
		unitTables: map[*modelv1.Units]unitTable{},
		final:      map[*modelv1.Definition]bool{},
		lineages:   map[*namespace.Declaration]*lineage{},
		clauses:    map[*modelv1.Value]*modelv1.Value{},
		additions:  map[*modelv1.RequirementDefinition][]addition{},
		written:    map[*modelv1.Artifact]string{},
	}
	for kind := range l.types {
		l.types[kind] = map[string]*modelv1.Type{}
	}
	l.checker = schema.Checker{Types: &modelv1.Types{Data: l.types[syntax.DataKind]}, Diagnostics: diagnostics}
	for _, names := range set.Scopes {
		l.In(names).resolveMentions()
		l.In(names).resolveCalls()
	}
	for _, d := range set.Declarations {
		if t := l.flatten(d); len(d.Triggers) > 0 {
			l.In(d.Scope).Triggers(t, nil)
		}
		l.settle()
	}
	return l
}

// In returns the linker as one file sees it.
func (l *Linker) In(names *namespace.Scope) Scope { return Scope{Linker: l, names: names} }

// Type returns a type by its full name, or nil for "" and for a primitive.
func (l *Linker) Type(kind syntax.Kind, fullName string) *modelv1.Type {
	defer l.settle()
	return l.unsettled(kind, fullName)
}

// DataTypes returns the data types that have been linked. It grows as more are.
func (l *Linker) DataTypes() map[string]*modelv1.Type { return l.types[syntax.DataKind] }

// unsettled is Type, except that defaults and validations may not be checked yet.
func (l *Linker) unsettled(kind syntax.Kind, fullName string) *modelv1.Type {
	if d := l.set.Declaration(kind, fullName); d != nil {
		return l.flatten(d)
	}
	return nil
}
