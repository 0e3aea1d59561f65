package resolve

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const (
	decimals = 18
	unity    = 1_000_000_000_000_000_000
)

// amount is a decimal number that adds exactly, so that 0.1 and 0.2 fit in 0.3
// in whichever order they come.
type amount struct{ whole, fraction int64 }

// boundless stands for every capacity that is too large to hold.
func boundless() amount { return amount{whole: math.MaxInt64} }

// measure returns the amount of a number or a scalar that is not negative, and
// the scalar's type.
func measure(v *modelv1.Value) (a amount, unit string, ok bool) {
	if value.IsInt(v) {
		return amount{whole: v.GetInteger()}, "", v.GetInteger() >= 0
	}
	f, ok := value.Number(v)
	if scalar := v.GetScalar(); scalar != nil {
		f, unit, ok = scalar.GetMagnitude(), scalar.GetType(), true
	}
	switch whole, isWhole := value.Whole(f); {
	case !ok || f < 0 || math.IsNaN(f):
		return amount{}, "", false
	case isWhole:
		return amount{whole: whole}, unit, true
	case f >= math.MaxInt64:
		return boundless(), unit, true
	}
	_, digits, _ := strings.Cut(strconv.FormatFloat(f, 'f', -1, 64), ".")
	fraction, err := strconv.ParseInt((digits + strings.Repeat("0", decimals))[:decimals], 10, 64)
	return amount{int64(f), fraction}, unit, err == nil
}

func (a amount) compare(b amount) int {
	return cmp.Or(cmp.Compare(a.whole, b.whole), cmp.Compare(a.fraction, b.fraction))
}

func (a amount) less(b amount) bool { return a.compare(b) < 0 }

func (a amount) plus(b amount) amount {
	fraction := a.fraction + b.fraction
	return amount{a.whole + b.whole + fraction/unity, fraction % unity}
}

func (a amount) minus(b amount) amount {
	return a.plus(amount{-b.whole - 1, unity - b.fraction})
}

func (a amount) float() float64 { return float64(a.whole) + float64(a.fraction)/unity }
