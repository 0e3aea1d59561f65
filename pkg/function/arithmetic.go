package function

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// An operator is one step of an arithmetic function. It works on exact
// fractions, so an integer cannot wrap around, and 0.1 and 0.2 make 0.3.
type operator struct {
	apply func(result, a, b *big.Rat) *big.Rat
	// scales says that a scalar is combined with a number, not another scalar.
	scales bool
	// divides says that the second operand cannot be zero.
	divides bool
	// fractional says that two integers give a float.
	fractional bool
}

var (
	add       = operator{apply: (*big.Rat).Add}
	subtract  = operator{apply: (*big.Rat).Sub}
	multiply  = operator{apply: (*big.Rat).Mul, scales: true}
	divide    = operator{apply: (*big.Rat).Quo, scales: true, divides: true, fractional: true}
	remainder = operator{apply: leftOver, scales: true, divides: true}

	errOverflow = errors.New("the result is out of range")
)

func leftOver(result, a, b *big.Rat) *big.Rat {
	result.Quo(a, b)
	result.SetInt(new(big.Int).Quo(result.Num(), result.Denom()))
	return result.Sub(a, result.Mul(result, b))
}

func fold(op operator) func(call) (*modelv1.Value, error) {
	return func(c call) (result *modelv1.Value, err error) {
		result = c.arguments[0]
		if i := slices.IndexFunc(c.arguments, isScalar); i > 0 && !op.scales && value.IsText(result) {
			if result, err = c.like(result, c.arguments[i]); err != nil {
				return nil, err
			}
		}
		if fraction(result) == nil {
			return nil, c.wrong(0, "a finite number or a scalar")
		}
		for i := 1; i < len(c.arguments) && err == nil; i++ {
			result, err = op.combine(c, result, i)
		}
		return result, err
	}
}

func isScalar(v *modelv1.Value) bool { return v.GetScalar() != nil }

// combine applies the operator to a and argument i.
func (op operator) combine(c call, a *modelv1.Value, i int) (*modelv1.Value, error) {
	b, want, wantType := c.arguments[i], "a finite number", ""
	if a.GetScalar() != nil && !op.scales {
		var err error
		if b, err = c.like(b, a); err != nil {
			return nil, err
		}
		want, wantType = value.KindName(a), a.GetScalar().GetType()
	}
	operand := fraction(b)
	switch {
	case operand == nil || b.GetScalar().GetType() != wantType:
		return nil, c.wrong(i, want)
	case op.divides && operand.Sign() == 0:
		return nil, errors.New("cannot divide by zero")
	}
	exact := op.apply(new(big.Rat), fraction(a), operand)
	rounded, _ := exact.Float64()
	integral := value.IsInt(a) && value.IsInt(b) && !op.fractional
	switch {
	case math.IsInf(rounded, 0) || integral && !exact.Num().IsInt64():
		return nil, errOverflow
	case integral:
		return value.Int(exact.Num().Int64()), nil
	case a.GetScalar() != nil:
		return c.inCanonicalUnit(rounded, a.GetScalar()), nil
	}
	return value.Float(rounded), nil
}

func (c call) inCanonicalUnit(magnitude float64, like *modelv1.Scalar) *modelv1.Value {
	units := c.units(like)
	if units.GetIntegral() {
		magnitude = math.Trunc(magnitude)
	}
	text := fmt.Sprintf("%s %s", strconv.FormatFloat(magnitude, 'f', -1, 64), units.GetCanonical())
	return value.Scalar(&modelv1.Scalar{Text: text, Type: like.GetType(), Magnitude: magnitude})
}

// fraction returns a finite number or a scalar's magnitude, and otherwise nil.
func fraction(v *modelv1.Value) *big.Rat {
	if value.IsInt(v) {
		return new(big.Rat).SetInt64(v.GetInteger())
	}
	f, ok := value.Number(v)
	if v.GetScalar() != nil {
		f, ok = v.GetScalar().GetMagnitude(), true
	}
	exact, finite := new(big.Rat).SetString(strconv.FormatFloat(f, 'e', -1, 64))
	if !ok || !finite {
		return nil
	}
	return exact
}

func rounding(round func(float64) float64) func(call) (*modelv1.Value, error) {
	return func(c call) (*modelv1.Value, error) {
		if value.IsInt(c.arguments[0]) {
			return c.arguments[0], nil
		}
		f, ok := value.Number(c.arguments[0])
		if !ok {
			return nil, c.wrong(0, "a number")
		}
		whole, ok := value.Whole(round(f))
		if !ok {
			return nil, errOverflow
		}
		return value.Int(whole), nil
	}
}

// roundHalfDown rounds 3.5 to 3, as TOSCA 2.0 section 10.2.5.6 asks.
func roundHalfDown(f float64) float64 {
	if f-math.Floor(f) > 0.5 {
		return math.Ceil(f)
	}
	return math.Floor(f)
}
