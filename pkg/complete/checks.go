package complete

import (
	"cmp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// noteChecks notes the validations of a value that read more than that value,
// with all but their run-time attributes filled in. SELF is self.
func (c *completer) noteChecks(self *entity, v *modelv1.Value, d *modelv1.Definition, about subject) {
	if value.IsNull(v) {
		return
	}
	c.warnExternal(d.GetSchema())
	dependent := c.converter.Dependent(d.GetSchema())
	if len(dependent) == 0 {
		return
	}
	clauses := c.settle(c.compute(about, d.GetRange(), func() *modelv1.Value {
		return c.evaluate(&scope{completer: c, self: self, collective: about.collective, validating: true}, value.List(dependent...))
	}))
	if clauses != nil {
		c.checks = append(c.checks, &modelv1.Check{Subject: about.String(), Value: v, Definition: d, Clauses: clauses.GetList().GetItems()})
	}
}

// noteFieldChecks is noteChecks for the properties and attributes of an entity or its capability.
func (c *completer) noteFieldChecks(e *entity, capability string, values holder[modelv1.Value]) {
	for name, v := range values.GetProperties() {
		f := field{capability, name, false}
		c.noteChecks(e, v, e.definition(f), f.of(e))
	}
	for name := range e.definitions(capability).GetAttributes() {
		f := field{capability, name, true}
		d := e.definition(f)
		if len(c.converter.Dependent(d.GetSchema())) == 0 {
			c.warnExternal(d.GetSchema())
			continue
		}
		at := cmp.Or(values.GetAttributes()[name].GetRange(), d.GetRange())
		c.noteChecks(e, value.At(value.Ref(&modelv1.Reference{Owner: e.id, Capability: capability, Name: name}), at), d, f.of(e))
	}
}

// noteCollectiveChecks is noteChecks for the properties or the attributes of a group or a policy.
func (c *completer) noteCollectiveChecks(own *collective, kind string, values map[string]*modelv1.Value, definitions map[string]*modelv1.Definition) {
	for name, v := range values {
		c.noteChecks(nil, v, definitions[name], subject{kind: kind, name: name, collective: own})
	}
}

// warnUnchecked takes the place of noteChecks for a value that only the run of a workflow has.
func (c *completer) warnUnchecked(d *modelv1.Definition) {
	c.warnExternal(d.GetSchema())
	for _, clause := range c.converter.Dependent(d.GetSchema()) {
		c.diagnostics.Warnf(diag.Unsupported, clause.GetRange(), "this validation reads other values, so it is not checked on what a workflow takes, passes or gives")
	}
}

// warnExternal says that a JSON or XML schema goes unchecked, as 1.3 section 3.6.3.1 allows.
func (c *completer) warnExternal(s *modelv1.Schema) {
	if c.externals[s] {
		return
	}
	c.externals[s] = true
	schema.Walk(c.types, s, func(part *modelv1.Schema) {
		for _, external := range part.GetExternal() {
			c.diagnostics.Warnf(diag.Unsupported, external.GetRange(), "values are not checked against an external schema")
		}
	})
}

// runChecks checks what is known before the deployment starts, and keeps in the
// model the checks that have to be repeated when an operation sets an attribute.
func (c *completer) runChecks(model *modelv1.Model) {
	if len(c.checks) == 0 || c.diagnostics.Errors() > 0 {
		return
	}
	slices.SortStableFunc(c.checks, func(a, b *modelv1.Check) int { return cmp.Compare(a.GetSubject(), b.GetSubject()) })
	start := initialValues{c, topology.New(model)}
	for _, check := range c.checks {
		c.converter.Recheck(check, start)
		if !value.Known(check.GetValue()) || value.Contains(value.List(check.GetClauses()...), isReference) {
			model.Checks = append(model.Checks, check)
		}
	}
}

func isReference(v *modelv1.Value) bool { return v.GetReference() != nil }

// initialValues is a function.Scope in which attributes have the values that they start with.
type initialValues struct {
	*completer
	graph *topology.Graph
}

func (initialValues) Query(call *modelv1.Value, _ []*modelv1.Value) *modelv1.Value { return call }

func (s initialValues) Read(reference *modelv1.Value) *modelv1.Value {
	initial := s.graph.Initial(reference.GetReference())
	if value.IsNull(initial) {
		return reference
	}
	evaluator := function.Evaluator{Types: s.types, Scope: s, Diagnostics: &s.diagnostics}
	if initial = evaluator.Evaluate(initial); initial == nil {
		return nil
	}
	if part, err := value.Descend(initial, reference.GetReference().GetPath()); err == nil && value.Known(part) {
		return part
	}
	return reference
}
