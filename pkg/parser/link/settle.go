package link

import (
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// pending is the work that needs whole data types. Those may refer to one
// another in cycles, so it waits until they have all been flattened. Every
// exported method settles it before returning.
type pending struct {
	dataTypes   []string
	clauses     []pendingClauses
	values      []pendingValues
	artifacts   []pendingArtifact
	collections []pendingCollection
}

type pendingClauses struct {
	scope Scope
	// owner holds the validations, and tested describes what they test.
	owner, tested *modelv1.Schema
}

type pendingValues struct {
	scope      Scope
	definition *modelv1.Definition
	subject    string
	// fixedBy is a refined definition whose value this one must keep.
	fixedBy *modelv1.Definition
}

func (s Scope) typeClausesLater(owner *modelv1.Schema, dataType string) {
	if len(owner.Validations) == 0 {
		return
	}
	tested := owner
	if dataType != "" && !s.orphan {
		tested = &modelv1.Schema{Type: dataType}
	}
	s.pending.clauses = append(s.pending.clauses, pendingClauses{s, owner, tested})
}

func (l *Linker) settle() {
	for i := 0; i < len(l.pending.dataTypes); i++ { //nolint:intrange // Flattening adds to the list.
		l.unsettled(syntax.DataKind, l.pending.dataTypes[i])
	}
	work := l.pending
	l.pending = pending{}
	for _, p := range work.collections {
		p.check()
	}
	for _, p := range work.clauses {
		p.scope.typeClauses(p.owner, p.tested)
	}
	for _, p := range work.values {
		p.scope.conformValues(p)
	}
	for _, p := range work.artifacts {
		p.assignProperties()
	}
}

func (s Scope) typeClauses(owner, tested *modelv1.Schema) {
	var sound []*modelv1.Value
	for _, clause := range owner.Validations {
		typed, seen := s.clauses[clause]
		if !seen {
			typed = s.fileChecker().Clause(clause, tested)
			s.clauses[clause], s.clauses[typed] = typed, typed
		}
		if typed != nil {
			sound = append(sound, typed)
		}
	}
	owner.Validations = sound
}

func (s Scope) conformValues(p pendingValues) {
	def := p.definition
	switch {
	case def.Default == nil:
	case def.Default.GetRange() == nil && def.Range != nil:
		// A built-in default that a refinement rules out is not the author's mistake: it lapses.
		quiet := schema.Checker{Types: s.checker.Types, Diagnostics: &diag.List{}}
		def.Default = quiet.Conform(def.Default, def, p.subject)
	default:
		def.Default = s.conform(def.Default, def, "the default of "+p.subject)
	}
	if def.Value != nil {
		def.Value = s.conform(def.Value, def, p.subject)
		s.checkFixed(def.Value, p.fixedBy, p.subject)
	}
}
