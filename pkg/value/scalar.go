package value

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/pattern"
)

var scalarPattern = pattern.Lazy(`^\s*(0x[[:xdigit:]]+\b|0o[0-7]+\b|[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(\s*)(.*?)\s*$`)

// ParseScalar reads a number and one of the units. An error does not repeat the text.
func ParseScalar(text, typeName string, units *modelv1.Units) (*modelv1.Scalar, error) {
	parts := scalarPattern().FindStringSubmatch(text)
	if parts == nil || parts[3] == "" {
		return nil, fmt.Errorf("write a number and one of the units %s", unitNames(units))
	}
	multiplier, err := findUnit(parts[3], units)
	if err != nil {
		return nil, err
	}
	if parts[2] == "" && !units.GetRelaxed() {
		return nil, errors.New("put a space between the number and its unit")
	}
	number := readAmount(parts[1])
	amount, _ := Number(number)
	magnitude := Scale(amount, multiplier)
	if math.IsInf(magnitude, 0) || math.IsNaN(magnitude) {
		return nil, errors.New("the amount is too large")
	}
	if units.GetIntegral() && !IsInt(number) {
		return nil, errors.New("the amount must be an integer")
	}
	return &modelv1.Scalar{Text: text, Type: typeName, Magnitude: magnitude}, nil
}

// Amount returns the number of a scalar that ParseScalar has read, in the unit that it is written with.
func Amount(scalar *modelv1.Scalar) *modelv1.Value {
	return readAmount(scalarPattern().FindStringSubmatch(scalar.GetText())[1])
}

// readAmount reads a number as YAML does. One that is too large is infinite.
func readAmount(text string) *modelv1.Value {
	if i, ok := ParseInteger(text); ok {
		return Int(i)
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		f = math.Inf(1)
	}
	return Float(f)
}

func findUnit(unit string, units *modelv1.Units) (float64, error) {
	if multiplier, ok := units.GetMultipliers()[unit]; ok {
		return multiplier, nil
	}
	multiplier, found := 0.0, false
	for name, candidate := range units.GetMultipliers() {
		if !units.GetRelaxed() || !strings.EqualFold(name, unit) {
			continue
		}
		if found && candidate != multiplier {
			return 0, fmt.Errorf("letter case tells these units apart: %s", unitNames(units))
		}
		multiplier, found = candidate, true
	}
	if !found {
		return 0, fmt.Errorf("the unit must be one of %s", unitNames(units))
	}
	return multiplier, nil
}

func unitNames(units *modelv1.Units) string {
	multipliers := units.GetMultipliers()
	names := slices.Sorted(maps.Keys(multipliers))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(multipliers[a], multipliers[b]) })
	return strings.Join(names, ", ")
}

// Scale multiplies two numbers as the decimals they were written as, and rounds
// once, so that 4.1 GB and 4100 MB have the same magnitude.
func Scale(amount, multiplier float64) float64 {
	const exactBelow = 1 << 53
	product := amount * multiplier
	if amount == math.Trunc(amount) && multiplier == math.Trunc(multiplier) && math.Abs(product) < exactBelow {
		return product
	}
	a, finiteAmount := new(big.Rat).SetString(strconv.FormatFloat(amount, 'e', -1, 64))
	b, finiteMultiplier := new(big.Rat).SetString(strconv.FormatFloat(multiplier, 'e', -1, 64))
	if finiteAmount && finiteMultiplier {
		product, _ = a.Mul(a, b).Float64()
	}
	return product
}
