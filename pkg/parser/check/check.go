// Package check finds the mistakes in a template's functions that need no inputs
// to show: names that lead nowhere, arguments of the wrong kind, and results that
// cannot fit where they go.
//
// It reports only what is certain. Where a subtype, an input or a mistake that
// has been reported could account for something, it says nothing.
package check

import (
	"cmp"
	"iter"
	"maps"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Dropped is what an author wrote and the normalized template does not keep.
type Dropped struct {
	// Values belong to entities whose type is unknown.
	Values []*modelv1.Value
	// Relationships are the templates that no requirement uses.
	Relationships []*modelv1.RelationshipTemplate
	// Interfaces holds all of a node's, where some implement nothing.
	Interfaces map[*modelv1.NodeTemplate]map[string]*modelv1.Interface
}

// Checker checks the calls of one set of files. It reports each at most once.
type Checker struct {
	set         *namespace.Set
	linker      *link.Linker
	template    *modelv1.Template
	dropped     Dropped
	types       *modelv1.Types
	diagnostics *diag.List
	evaluator   function.Evaluator
	conformer   schema.Checker

	// nodes has an entity for each of the template's nodes, and named finds those and relationship templates.
	nodes []entity
	named map[string]*entity
	// strict holds the paths of the files whose values are not converted.
	strict map[string]bool
	// faulty holds the calls that have been reported, which many nodes may share.
	faulty map[*modelv1.Range]bool
	// settled holds what needs no second look, since it is the same for every entity.
	settled map[any]bool
	// selfReads counts the times that a check has depended on SELF.
	selfReads int
}

// New returns a checker for the files of a set.
func New(set *namespace.Set, linker *link.Linker, diagnostics *diag.List) *Checker {
	types := &modelv1.Types{Data: linker.DataTypes()}
	c := &Checker{
		set: set, linker: linker, diagnostics: diagnostics, types: types,
		evaluator: function.Evaluator{Types: types, Diagnostics: diagnostics},
		conformer: schema.Checker{Types: types, Mode: schema.Convert, Diagnostics: diagnostics},
		strict:    map[string]bool{},
		faulty:    map[*modelv1.Range]bool{},
		settled:   map[any]bool{},
	}
	for _, scope := range set.Scopes {
		c.strict[scope.File.Path] = !scope.File.Version1
	}
	return c
}

// Topology checks the calls that a template ends up with, be they its own or its types'.
func (c *Checker) Topology(template *modelv1.Template, dropped Dropped) {
	c.template, c.dropped, c.named = template, dropped, nil
	clear(c.settled)
	c.topology()
}

// Repositories checks credentials, which read the topology that was checked last.
func (c *Checker) Repositories(repositories map[string]*modelv1.Repository) {
	for _, r := range repositories {
		c.assigned(&site{}, "the credential", "", r.Credential, nil)
	}
}

// Types checks the calls in the declared types, as far as it can with no template.
// It comes last, as a topology tells more about a call that it shares with a type.
func (c *Checker) Types() {
	for _, d := range c.set.Declarations {
		c.typeBody(d.Kind, c.linker.Type(d.Kind, d.FullName))
	}
}

// site is where a value is written.
type site struct {
	// self is nil where SELF means nothing.
	self *entity
	// fallback is what SELF also means in a node filter.
	fallback *entity
	// inType is set within a type, which any template might use.
	inType bool
	// inputs hide those of the template, within a workflow.
	inputs map[string]*modelv1.Definition
	// tested describes what value() gives, and is nil where that means nothing.
	tested *modelv1.Schema

	// role and name say what is being assigned.
	role, name string
	definition *modelv1.Definition
	whole      *modelv1.Value
	secret     bool
}

func (s *site) subject() string {
	if s.name == "" {
		return s.role
	}
	return s.role + " " + strconv.Quote(s.name)
}

// holdsSecret reports whether a value may have a secret written in it, as a lone query does not.
func holdsSecret(v *modelv1.Value, d *modelv1.Definition) bool {
	return !function.IsQuery(v) && (d.GetSensitive() || value.Sensitive(v))
}

// once runs a check of something that may be shared, unless an earlier run holds for every entity.
func (c *Checker) once(shared any, s *site, check func()) {
	if c.settled[shared] {
		return
	}
	reads := c.selfReads
	check()
	if c.selfReads == reads || s.inType {
		c.settled[shared] = true
	}
}

// errorf reports a mistake in a call, at the argument if that has a place.
func (c *Checker) errorf(s *site, code diag.Code, call, argument *modelv1.Value, format string, args ...any) diag.Finding {
	c.faulty[call.GetRange()] = true
	return c.diagnostics.Errorf(code, cmp.Or(argument.GetRange(), call.GetRange()), format, args...).Sensitive(s.secret)
}

// suggest offers the nearest name, where the candidates are known.
func suggest(finding diag.Finding, name *modelv1.Value, candidates iter.Seq[string]) {
	if candidates != nil {
		finding.Suggest(name.GetText(), candidates)
	}
}

func (c *Checker) isStrict(v *modelv1.Value) bool {
	return v.GetRange() != nil && c.strict[v.GetRange().GetFile()]
}

// keysOf yields the keys of two maps.
func keysOf[A, B any](a map[string]A, b map[string]B) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, keys := range [...]iter.Seq[string]{maps.Keys(a), maps.Keys(b)} {
			for key := range keys {
				if !yield(key) {
					return
				}
			}
		}
	}
}
