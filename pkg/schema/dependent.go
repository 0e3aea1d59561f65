package schema

import (
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Walk visits a schema and each one that applies to a part of its values, always in the same order.
func Walk(types *modelv1.Types, s *modelv1.Schema, visit func(*modelv1.Schema)) {
	seen := map[string]bool{}
	var walk func(*modelv1.Schema)
	walk = func(s *modelv1.Schema) {
		if s == nil {
			return
		}
		visit(s)
		walk(s.GetKey())
		walk(s.GetEntry())
		if data := types.GetData()[s.GetType()]; data != nil && !seen[s.GetType()] {
			seen[s.GetType()] = true
			walk(data.GetSchema())
			for _, name := range slices.Sorted(maps.Keys(data.GetProperties())) {
				walk(data.GetProperties()[name].GetSchema())
			}
		}
	}
	walk(s)
}

// Dependent returns the validations within a schema that read more than the
// value that they test. Conform passes over them, and Recheck makes up for it.
func (c *Checker) Dependent(s *modelv1.Schema) []*modelv1.Value {
	clauses, known := c.dependent[s]
	if known {
		return clauses
	}
	Walk(c.Types, s, func(part *modelv1.Schema) {
		for _, clause := range part.GetValidations() {
			if value.Contains(clause, readsElsewhere) {
				clauses = append(clauses, clause)
			}
		}
	})
	if c.dependent == nil {
		c.dependent = map[*modelv1.Schema][]*modelv1.Value{}
	}
	c.dependent[s] = clauses
	return clauses
}

func readsElsewhere(v *modelv1.Value) bool {
	name := v.GetCall().GetFunction()
	signature, builtIn := function.Lookup(name)
	return name != "" && name != "value" && (!builtIn || signature.IsQuery())
}

// Recheck checks a value against its dependent validations, so far as scope
// knows what they read. It reports whether none has failed. scope may be nil.
func (c *Checker) Recheck(check *modelv1.Check, scope function.Scope) bool {
	evaluator := function.Evaluator{Types: c.Types, Diagnostics: c.Diagnostics}
	if scope != nil {
		evaluator.Scope = keepingValue{scope}
	}
	v := evaluator.Evaluate(check.GetValue())
	if value.IsNull(v) {
		return v != nil
	}
	c.bound = map[*modelv1.Value]*modelv1.Value{}
	defer func() { c.bound = nil }()
	for i, clause := range c.Dependent(check.GetDefinition().GetSchema()) {
		if c.bound[clause] = evaluator.Evaluate(check.GetClauses()[i]); c.bound[clause] == nil {
			return false
		}
	}
	return c.Conform(v, check.GetDefinition(), check.GetSubject()) != nil
}

// keepingValue leaves value() for the test to answer.
type keepingValue struct{ function.Scope }

func (k keepingValue) Query(call *modelv1.Value, arguments []*modelv1.Value) *modelv1.Value {
	if call.GetCall().GetFunction() == "value" {
		return call
	}
	return k.Scope.Query(call, arguments)
}
