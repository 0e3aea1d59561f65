package grammar

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// conditionClause reads a precondition's or a trigger's condition, or a step's
// filter. It is one clause, or a list of them that must all hold.
func (d *decoder) conditionClause(e entry) syntax.Condition {
	var c syntax.Condition
	switch {
	case d.version1:
		c.Test = allOf(e.Key, d.assertions(e, &c))
	case e.Value.Kind == yamlfile.List:
		c.Test = allOf(e.Key, listOf(d, d.condition)(e))
	default:
		c.Test = d.condition(e)
	}
	return c
}

// allOf returns the call that holds if all the tests do, or nil if there are none.
func allOf(at *yamlfile.Node, tests []*modelv1.Value) *modelv1.Value { return joined(at, "and", tests) }

func joined(at *yamlfile.Node, operator string, tests []*modelv1.Value) *modelv1.Value {
	switch tests = slices.DeleteFunc(tests, func(test *modelv1.Value) bool { return test == nil }); len(tests) {
	case 0:
		return nil
	case 1:
		return tests[0]
	default:
		return callAt(at, operator, tests...)
	}
}

// assertions turns 1.x condition clauses into one call each (1.3 section 3.6.25).
// It adds the attributes that they read to c.
func (d *decoder) assertions(e entry, c *syntax.Condition) []*modelv1.Value {
	each := mapOf(d, func(e entry) *modelv1.Value { return d.assertion(e, c) })
	if e.Value.Kind == yamlfile.Map {
		return each(e)
	}
	return listOf(d, func(item entry) *modelv1.Value { return allOf(item.Value, each(item)) })(e)
}

func (d *decoder) assertion(e entry, c *syntax.Condition) *modelv1.Value {
	switch key := e.Key.Text; {
	case key == "and", key == "assert", key == "or", key == "not":
		return d.connective(e, c)
	case slices.Contains(operators(), key) && !holdsClauses(e.Value):
		// A trigger of 1.1 and 1.2 has a bare constraint on what its event reports.
		return d.clause(e, callAt(e.Key, "value"))
	}
	c.Attributes = append(c.Attributes, nameOf(e.Key))
	attribute := callAt(e.Key, "get_attribute", selfStep, value.At(value.Text(e.Key.Text), e.Key.Range()))
	if e.Value.Kind == yamlfile.Map {
		return allOf(e.Key, mapOf(d, func(e entry) *modelv1.Value { return d.clause(e, attribute) })(e))
	}
	return allOf(e.Key, d.clauses(e, attribute))
}

func (d *decoder) connective(e entry, c *syntax.Condition) *modelv1.Value {
	if e.Value.Kind == yamlfile.Null || !e.Value.IsScalar() && len(e.Value.Items)+len(e.Value.Entries) == 0 {
		d.invalid(e.Key, "%q needs at least one clause", e.Key.Text)
		return nil
	}
	tests := d.assertions(e, c)
	if e.Key.Text == "or" {
		return joined(e.Key, "or", tests)
	}
	all := allOf(e.Key, tests)
	if e.Key.Text == "not" && all != nil {
		return callAt(e.Key, "not", all)
	}
	return all
}

// holdsClauses tells an attribute with an operator's name, such as "length", from that operator.
func holdsClauses(n *yamlfile.Node) bool {
	if len(n.Items) > 0 {
		n = n.Items[0]
	}
	return len(n.Entries) > 0 && slices.Contains(operators(), n.Entries[0].Key.Text)
}
