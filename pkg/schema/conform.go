package schema

import (
	"cmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Mode says what becomes of a value that is not of its type, but plainly means one that is.
type Mode int

const (
	// Strict refuses it, as TOSCA 2.0 does.
	Strict Mode = iota
	// Lenient converts it with a warning, for TOSCA 1.x.
	Lenient
	// Convert converts it silently, for text and the results of functions.
	Convert
)

// Checker checks values against their definitions. It keeps compiled patterns
// and conformed defaults, so it pays to reuse one. It is not for concurrent use.
type Checker struct {
	Types       *modelv1.Types
	Mode        Mode
	Diagnostics *diag.List

	evaluator function.Evaluator
	// defaults holds the conformed default of each field, or nil while that is in progress.
	defaults  map[*modelv1.Definition]*modelv1.Value
	dependent map[*modelv1.Schema][]*modelv1.Value
	// bound holds, during Recheck, each dependent validation with what it reads filled in.
	bound map[*modelv1.Value]*modelv1.Value
	root  root
	path  []step
}

// Conform returns v in the form that its type gives it: text becomes a version,
// and a complex value gets its defaults and sensitive marks. It checks the
// validations of whatever is known, and leaves stubs as they are, at any depth.
// It returns v itself if v has that form already, and nil after an error.
//
// Whether the definition needs a value at all, or has a fixed one, is for the
// caller to judge. subject names the value in messages: `property "port"`.
func (c *Checker) Conform(v *modelv1.Value, d *modelv1.Definition, subject string) *modelv1.Value {
	if v == nil {
		return value.Null()
	}
	c.root = root{subject: subject, value: v, schema: d.GetSchema(), sensitive: d.GetSensitive()}
	return c.conformTo(v, d, site{at: d.GetRange()})
}

func (c *Checker) conformTo(v *modelv1.Value, d *modelv1.Definition, where site) *modelv1.Value {
	if d.GetSensitive() && !v.GetSensitive() && !value.IsNull(v) {
		v = value.MarkSensitive(v)
	}
	where.definition = d.GetRange()
	return c.conform(v, d.GetSchema(), where)
}

func (c *Checker) conform(v *modelv1.Value, s *modelv1.Schema, where site) *modelv1.Value {
	if s == nil || value.IsStub(v) {
		return v
	}
	where = where.of(v)
	t, ok := c.shapeOf(s)
	switch {
	case !ok:
		c.errorf(diag.TypeMismatch, where, "%s has the unknown type %q", c.subject(), s.GetType())
		return nil
	case value.IsNull(v) && (c.Mode != Strict || v.GetRange() == nil || t.isOpen()):
		// Only a null that somebody typed in a 2.0 template is a value of the wrong type.
		return v
	}
	if v = c.form(v, t, where); v != nil && !where.operand && !c.validate(v, t, where) {
		return nil
	}
	return v
}

// form gives v the form of its type, without looking at that type's validations.
func (c *Checker) form(v *modelv1.Value, t shape, where site) *modelv1.Value {
	if t.isOpen() {
		return v
	}
	if !t.isStructured() {
		return c.single(v, t, where)
	}
	if c.Mode == Convert && value.IsText(v) {
		if v = c.readYAML(v, t, where); v == nil {
			return nil
		}
	}
	switch {
	case t.primitive == List && v.GetList() != nil:
		return c.list(v, t.entry(), where)
	case t.primitive == Map && v.GetMap() != nil:
		return c.mapping(v, t, where)
	case t.primitive == Range && len(v.GetList().GetItems()) == 2:
		return c.bounds(v, where)
	case t.isComplex() && v.GetMap() != nil:
		return c.complex(v, t, where)
	}
	c.mismatch(v, t, where)
	return nil
}

// validate checks the clauses of the data type and of the schema itself.
func (c *Checker) validate(v *modelv1.Value, t shape, where site) bool {
	inherited, own := t.data.GetSchema().GetValidations(), t.schema.GetValidations()
	if len(inherited)+len(own) == 0 || !value.Known(v) {
		return true
	}
	if where.sensitive && !v.GetSensitive() {
		v = value.MarkSensitive(v)
	}
	valid := true
	for _, clauses := range [...][]*modelv1.Value{inherited, own} {
		for _, clause := range clauses {
			valid = c.satisfies(v, cmp.Or(c.bound[clause], clause), where) && valid
		}
	}
	return valid
}

func (c *Checker) satisfies(v, clause *modelv1.Value, where site) bool {
	switch result := c.test(clause, v); {
	case result == nil:
		return false
	case result.GetBoolean() || value.IsStub(result):
		return true
	case !value.IsBool(result):
		c.errorf(diag.InvalidValidation, where.of(clause), "a validation must be true or false, but this one is %s", value.KindName(result))
		return false
	}
	words, ok := function.Explain(clause, value.Sensitive(v))
	if !ok {
		words = "pass its validation"
	}
	c.errorf(diag.ValidationFailed, where, "%s is %s, but must %s", c.subject(), value.Describe(v), words).
		Relatedf(clause.GetRange(), "required here")
	return false
}

func (c *Checker) test(clause, v *modelv1.Value) *modelv1.Value {
	c.evaluator.Types, c.evaluator.Diagnostics = c.Types, c.Diagnostics
	return c.evaluator.Test(clause, v)
}
