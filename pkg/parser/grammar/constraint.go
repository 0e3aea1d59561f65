package grammar

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// operators lists the constraint operators of 1.x (1.3 section 3.6.3.1).
func operators() []string {
	return []string{
		"equal", "greater_than", "greater_or_equal", "less_than", "less_or_equal",
		"in_range", "valid_values", "length", "min_length", "max_length", "pattern", "schema",
	}
}

// constraints turns 1.x constraint clauses into calls that test value().
func (d *decoder) constraints(e entry, s *syntax.Schema) []*modelv1.Value {
	subject := value.Call("value")
	return sound(sequenceOf(d, func(e entry) *modelv1.Value {
		if e.Key.Text == "schema" {
			d.externalSchema(e, s)
			return nil
		}
		return d.clause(e, subject)
	})(e))
}

func (d *decoder) externalSchema(e entry, s *syntax.Schema) {
	if d.expect(e, yamlfile.Text) {
		s.External = append(s.External, value.At(value.Text(e.Value.Text), e.Key.Range()))
	}
}

func (d *decoder) clauses(e entry, subject *modelv1.Value) []*modelv1.Value {
	return sound(sequenceOf(d, func(e entry) *modelv1.Value { return d.clause(e, subject) })(e))
}

func sound(clauses []*modelv1.Value) []*modelv1.Value {
	return slices.DeleteFunc(clauses, func(clause *modelv1.Value) bool { return clause == nil })
}

// clause returns a call that tests subject, or nil if it has reported the clause.
func (d *decoder) clause(e entry, subject *modelv1.Value) *modelv1.Value {
	operator, operand := e.Key.Text, e.Value
	switch operator {
	case "equal", "greater_than", "greater_or_equal", "less_than", "less_or_equal":
	case "in_range":
		if len(operand.Items) != 2 {
			d.invalid(operand, "%q takes a list of two values: the least and the greatest", operator)
			return nil
		}
	case "valid_values":
		if !d.expect(e, yamlfile.List) {
			return nil
		}
	case "pattern":
		if !d.expect(e, yamlfile.Text) {
			return nil
		}
	case "length", "min_length", "max_length":
		if !d.expect(e, yamlfile.Integer) {
			return nil
		}
		operator, subject = lengthComparison(operator), callAt(e.Key, "length", subject)
	case "schema":
		d.diagnostics.Errorf(diag.Unsupported, e.Key.Range(), "a condition cannot test a value against an external schema")
		return nil
	default:
		d.diagnostics.Errorf(diag.UnknownKey, e.Key.Range(), "there is no constraint %q", operator).
			Suggest(operator, slices.Values(operators()))
		return nil
	}
	call := callAt(e.Key, operator, subject, d.value(e))
	if end := operand.Range(); end.GetEndLine() >= call.Range.GetLine() && call.Range != nil {
		call.Range.EndLine, call.Range.EndColumn = end.GetEndLine(), end.GetEndColumn()
	}
	return call
}

func lengthComparison(operator string) string {
	switch operator {
	case "min_length":
		return "greater_or_equal"
	case "max_length":
		return "less_or_equal"
	default:
		return "equal"
	}
}
