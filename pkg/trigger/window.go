package trigger

import (
	"fmt"
	"slices"
	"strings"
	"time"

	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// longestPeriod, in seconds, keeps a period within what a time.Duration can hold.
const longestPeriod = 1e9

// Methods lists the statistical methods by their main names.
func Methods() []string { return []string{"average", "median", "min", "max", "sum"} }

// statistic returns the function that a method names, or nil.
func statistic(method string) func([]float64) float64 {
	switch strings.ToLower(method) {
	case "average", "avg", "mean":
		return func(numbers []float64) float64 { return sum(numbers) / float64(len(numbers)) }
	case "median":
		return func(numbers []float64) float64 {
			slices.Sort(numbers)
			return (numbers[(len(numbers)-1)/2] + numbers[len(numbers)/2]) / 2
		}
	case "min", "minimum":
		return slices.Min[[]float64]
	case "max", "maximum":
		return slices.Max[[]float64]
	case "sum":
		return sum
	}
	return nil
}

func sum(numbers []float64) (total float64) {
	for _, n := range numbers {
		total += n
	}
	return total
}

// Unusable says why a trigger's condition can never be judged, or returns "".
func Unusable(t *modelv1.Trigger) string {
	switch {
	case t.GetMethod() != "" && statistic(t.GetMethod()) == nil:
		return fmt.Sprintf("Tutti has no method %q, only %s", t.GetMethod(), strings.Join(Methods(), ", "))
	case t.GetEvaluations() > MaxSamples:
		return fmt.Sprintf("it needs %d evaluations, and Tutti keeps %d", t.GetEvaluations(), MaxSamples)
	}
	return ""
}

// Remembers reports whether a trigger's condition is judged on more than one notification.
func Remembers(t *modelv1.Trigger) bool {
	return t.GetEvaluations() > 1 || t.GetMethod() != "" && t.GetPeriod() != nil
}

// Window returns the evaluations that count, now that there is another.
func Window(t *modelv1.Trigger, earlier *enginev1.Series, latest *enginev1.Sample) *enginev1.Series {
	samples, most := earlier.GetSamples(), max(1, int(t.GetEvaluations()))
	if t.GetPeriod() != nil {
		seconds := min(t.GetPeriod().GetScalar().GetMagnitude(), longestPeriod)
		samples = since(samples, latest.GetTime().AsTime().Add(-time.Duration(seconds*float64(time.Second))))
		if t.GetMethod() != "" {
			most = MaxSamples
		}
	}
	return &enginev1.Series{Samples: append(slices.Clone(samples[max(0, len(samples)+1-most):]), latest)}
}

func since(samples []*enginev1.Sample, start time.Time) []*enginev1.Sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s *enginev1.Sample) bool { return s.GetTime().AsTime().Before(start) })
}

// Statistic applies a trigger's method to a window's values of one name. It returns
// nil unless the latest is a number or a scalar.
func Statistic(t *modelv1.Trigger, window *enginev1.Series, name string) *modelv1.Value {
	var numbers []float64
	var latest *modelv1.Value
	sensitive := false
	for _, sample := range window.GetSamples() {
		latest = sample.GetValues()[name]
		if n, ok := magnitude(latest); ok {
			numbers, sensitive = append(numbers, n), sensitive || latest.GetSensitive()
		}
	}
	if _, ok := magnitude(latest); !ok {
		return nil
	}
	n := statistic(t.GetMethod())(numbers)
	result := value.Float(n)
	if whole, ok := value.Whole(n); ok && value.IsInt(latest) {
		result = value.Int(whole)
	} else if scalar := latest.GetScalar(); scalar != nil {
		result = value.Scalar(&modelv1.Scalar{Text: scalar.GetText(), Type: scalar.GetType(), Magnitude: n})
	}
	result.Sensitive = sensitive
	return result
}

// Measurable reports whether a method can be applied to a value.
func Measurable(v *modelv1.Value) bool {
	_, ok := magnitude(v)
	return ok
}

func magnitude(v *modelv1.Value) (float64, bool) {
	if scalar := v.GetScalar(); scalar != nil {
		return scalar.GetMagnitude(), true
	}
	return value.Number(v)
}
