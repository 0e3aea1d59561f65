// Package function evaluates TOSCA's built-in functions (TOSCA 2.0 section
// 10.2), which are also what constraints and node filters are made of.
package function

import (
	"fmt"
	"iter"
	"maps"
	"math"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Signature says how a function is called.
type Signature struct {
	// MaxArguments is -1 where any number is allowed.
	MinArguments, MaxArguments int

	// apply gets known arguments, as many as are allowed. A query has none.
	apply func(call) (*modelv1.Value, error)
}

// IsQuery reports whether the function is answered by a Scope.
func (s Signature) IsQuery() bool { return s.apply == nil }

// Accepts reports whether the function takes that many arguments.
func (s Signature) Accepts(arguments int) bool {
	return arguments >= s.MinArguments && (s.MaxArguments == many || arguments <= s.MaxArguments)
}

// Arity says how many arguments the function takes: "at least 2 arguments".
func (s Signature) Arity() string {
	noun := "arguments"
	if max(s.MinArguments, s.MaxArguments) == 1 {
		noun = "argument"
	}
	switch s.MaxArguments {
	case many:
		return fmt.Sprintf("at least %d %s", s.MinArguments, noun)
	case s.MinArguments:
		return fmt.Sprintf("%d %s", s.MinArguments, noun)
	}
	return fmt.Sprintf("%d to %d %s", s.MinArguments, s.MaxArguments, noun)
}

const many = -1

var builtIn = map[string]Signature{
	"get_input":            {1, many, nil},
	"get_property":         {2, many, nil},
	"get_attribute":        {2, many, nil},
	"get_operation_output": {4, 4, nil},
	"get_artifact":         {2, many, nil},
	"get_nodes_of_type":    {1, 1, nil},
	"value":                {0, many, nil},
	"node_index":           {0, 0, nil},
	"relationship_index":   {0, 0, nil},
	"available_allocation": {2, many, nil},

	// A 1.x node filter with one clause is an "and" of one.
	"and": {1, many, and},
	"or":  {1, many, or},
	"not": {1, 1, not},
	"xor": {2, 2, xor},

	"equal":            {2, 2, equal},
	"greater_than":     {2, 2, ordering(func(order int) bool { return order > 0 })},
	"greater_or_equal": {2, 2, ordering(func(order int) bool { return order >= 0 })},
	"less_than":        {2, 2, ordering(func(order int) bool { return order < 0 })},
	"less_or_equal":    {2, 2, ordering(func(order int) bool { return order <= 0 })},
	"in_range":         {2, 2, inRange},
	"valid_values":     {2, 2, validValues},
	"matches":          {2, 2, matches},
	"pattern":          {2, 2, pattern},

	"has_prefix":      {2, 2, hasPrefix},
	"has_suffix":      {2, 2, hasSuffix},
	"contains":        {2, 2, contains},
	"has_entry":       {2, 2, has(entries, theOne)},
	"has_key":         {2, 2, has(keys, theOne)},
	"has_all_entries": {2, 2, has(entries, allOf)},
	"has_all_keys":    {2, 2, has(keys, allOf)},
	"has_any_entry":   {2, 2, has(entries, anyOf)},
	"has_any_key":     {2, 2, has(keys, anyOf)},

	"length":       {1, 1, length},
	"concat":       {1, many, concat},
	"join":         {1, 2, join},
	"token":        {3, 3, token},
	"union":        {1, many, union},
	"intersection": {1, many, intersection},

	"sum":        {1, many, fold(add)},
	"difference": {2, 2, fold(subtract)},
	"product":    {1, many, fold(multiply)},
	"quotient":   {2, 2, fold(divide)},
	"remainder":  {2, 2, fold(remainder)},
	"round":      {1, 1, rounding(roundHalfDown)},
	"floor":      {1, 1, rounding(math.Floor)},
	"ceil":       {1, 1, rounding(math.Ceil)},
}

// Lookup finds a built-in function by its name, without the "$".
func Lookup(name string) (Signature, bool) {
	signature, ok := builtIn[name]
	return signature, ok
}

// IsQuery reports whether v is a call of a built-in function that a Scope answers.
func IsQuery(v *modelv1.Value) bool {
	signature, ok := builtIn[v.GetCall().GetFunction()]
	return ok && signature.IsQuery()
}

// InVersion2 reports whether TOSCA 2.0 has a function built in. The others serve 1.x.
func InVersion2(name string) bool {
	switch name {
	case "get_operation_output", "get_nodes_of_type", "in_range", "pattern":
		return false
	}
	_, ok := builtIn[name]
	return ok
}

// Names yields the names of the built-in functions, in no order.
func Names() iter.Seq[string] { return maps.Keys(builtIn) }
