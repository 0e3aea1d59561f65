package function

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Values never change, so every test can share its two answers.
var yes, no = value.Bool(true), value.Bool(false)

func truth(b bool) *modelv1.Value {
	if b {
		return yes
	}
	return no
}

// decides reports whether one argument settles a call, whatever the others are
// or turn out to be (TOSCA 2.0 section 10.2.2.1).
func decides(function string, argument *modelv1.Value) bool {
	return value.IsBool(argument) &&
		(function == "and" && !argument.GetBoolean() || function == "or" && argument.GetBoolean())
}

func and(c call) (*modelv1.Value, error) { return countTrue(c, len(c.arguments), len(c.arguments)) }
func or(c call) (*modelv1.Value, error)  { return countTrue(c, 1, len(c.arguments)) }
func not(c call) (*modelv1.Value, error) { return countTrue(c, 0, 0) }
func xor(c call) (*modelv1.Value, error) { return countTrue(c, 1, 1) }

// countTrue tests whether the number of true arguments is within the bounds.
func countTrue(c call, least, most int) (*modelv1.Value, error) {
	if i := slices.IndexFunc(c.arguments, func(v *modelv1.Value) bool { return !value.IsBool(v) }); i >= 0 {
		return nil, c.wrong(i, "true or false")
	}
	count := 0
	for _, argument := range c.arguments {
		if argument.GetBoolean() {
			count++
		}
	}
	return truth(least <= count && count <= most), nil
}
