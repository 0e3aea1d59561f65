package complete

import (
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// field is a property or attribute of an entity, or of one of its capabilities.
type field struct {
	capability, name string
	attribute        bool
}

func (f field) of(e *entity) subject {
	kind := "property"
	if f.attribute {
		kind = "attribute"
	}
	return subject{kind: kind, name: f.name, capability: f.capability, owner: e}
}

// holder has properties and attributes: their values, or their definitions.
type holder[T any] interface {
	GetProperties() map[string]*T
	GetAttributes() map[string]*T
}

func pick[T any](h holder[T], attributes bool) map[string]*T {
	if attributes {
		return h.GetAttributes()
	}
	return h.GetProperties()
}

func (e *entity) definitions(capability string) holder[modelv1.Definition] {
	if capability != "" {
		return e.typ.GetCapabilities()[capability]
	}
	return e.typ
}

func (e *entity) assignments(capability string) holder[modelv1.Value] {
	if capability != "" {
		return e.template.GetCapabilities()[capability]
	}
	return e.assigned
}

func (e *entity) definition(f field) *modelv1.Definition {
	if e.link != nil {
		for _, r := range e.source.typ.GetRequirements() {
			refinements := r.GetRelationshipProperties()
			if f.attribute {
				refinements = r.GetRelationshipAttributes()
			}
			if refined := refinements[f.name]; refined != nil && r.GetName() == e.requirement.GetName() {
				return refined
			}
		}
	}
	return pick(e.definitions(f.capability), f.attribute)[f.name]
}

// written returns a field's value as the template has it, or nil.
func (e *entity) written(f field) *modelv1.Value {
	return pick(e.assignments(f.capability), f.attribute)[f.name]
}

// fieldTask returns the task that evaluates a field whose written value is a stub.
func (c *completer) fieldTask(e *entity, f field) *task {
	t := e.values[f]
	if t == nil {
		t = e.home.valueTask(e, e.written(f), e.definition(f), f.of(e))
		put(&e.values, f, t)
	}
	return t
}

// read returns a field's value for the running task: null if it has none, and
// nil if it has failed or must be waited for.
func (c *completer) read(e *entity, f field) *modelv1.Value {
	if d := c.derived[f.name]; d != nil {
		return c.result(c.derivedTask(e, f, d))
	}
	if v := e.written(f); value.Known(v) {
		return value.OrNull(v)
	}
	return c.result(c.fieldTask(e, f))
}

// result returns a task's value, or nil if it has failed or must be waited for.
func (c *completer) result(t *task) *modelv1.Value {
	c.await(t)
	return t.value
}

// valueTask returns a task that evaluates v, in which SELF is self, and conforms
// it to d, which may be nil. The parser has conformed what is already known.
func (c *completer) valueTask(self *entity, v *modelv1.Value, d *modelv1.Definition, about subject) *task {
	if value.Known(v) {
		return &task{done: true, value: v}
	}
	if d.GetSensitive() || value.Sensitive(v) {
		c.secrets = append(c.secrets, v)
	}
	return &task{subject: about, at: v.GetRange(), attempt: func(t *task) {
		s := &scope{completer: c, self: self, collective: t.subject.collective}
		result := c.evaluate(s, v)
		if result != nil && !c.waiting() && value.IsNull(result) && d.GetDefault() != nil && d.GetDefault() != v {
			result = c.evaluate(s, d.GetDefault())
		}
		if !c.waiting() {
			c.finish(t, c.conform(result, v, d, t.subject))
		}
	}}
}

func (c *completer) evaluate(s *scope, v *modelv1.Value) *modelv1.Value {
	c.evaluator.Scope = s
	return c.evaluator.Evaluate(v)
}

// conform checks the result of evaluating written.
func (c *completer) conform(result, written *modelv1.Value, d *modelv1.Definition, about subject) *modelv1.Value {
	switch {
	case result == nil || d == nil:
		return result
	case !value.IsNull(result) || d.GetSchema().GetType() == schema.Nil:
		if result.GetRange() != written.GetRange() {
			result = value.At(result, written.GetRange())
		}
		return c.converter.Conform(result, d, about.String())
	case d.GetRequired() && about.needsValue(d):
		c.diagnostics.Errorf(diag.EmptyResult, written.GetRange(), "%s is required, but %s gives no value", about, written.GetCall().GetFunction()).
			Relatedf(d.GetRange(), "it is defined here")
		return nil
	}
	return result
}

// needsValue is false for what may be empty even if its definition says required:
// an attribute, an output, and an input that is only assigned, not declared.
func (s subject) needsValue(d *modelv1.Definition) bool {
	return s.kind != "attribute" && s.kind != "output" && d.GetSchema().GetType() != ""
}

// settle runs a task to its end, which it can once every link is decided.
func (c *completer) settle(t *task) *modelv1.Value {
	if !t.done {
		c.evaluations++
		c.start(t)
		for c.drain(); c.breakCycles(&c.diagnostics); {
			c.drain()
		}
	}
	return t.value
}

// settleIn evaluates a value that has no definition, and that nothing else reads.
func (c *completer) settleIn(s *scope, v *modelv1.Value, about subject) *modelv1.Value {
	if value.Known(v) {
		return v
	}
	return c.settle(c.compute(about, v.GetRange(), func() *modelv1.Value { return c.evaluate(s, v) }))
}

// settleAll returns values with each stub evaluated by its task, and without
// those that come to nothing. It returns the same map if there is no stub.
func (c *completer) settleAll(values map[string]*modelv1.Value, taskFor func(name string) *task) map[string]*modelv1.Value {
	if !hasStubs(values) {
		return values
	}
	settled := make(map[string]*modelv1.Value, len(values))
	for name, v := range values {
		if value.Known(v) {
			settled[name] = v
		} else if v = c.settle(taskFor(name)); !value.IsNull(v) {
			settled[name] = v
		}
	}
	return settled
}

func hasStubs(values map[string]*modelv1.Value) bool {
	for _, v := range values {
		if !value.Known(v) {
			return true
		}
	}
	return false
}
