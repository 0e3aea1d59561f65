package schema

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/pattern"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// single gives a value that has no parts the form of its type.
func (c *Checker) single(v *modelv1.Value, t shape, where site) *modelv1.Value {
	if c.fits(v, t) {
		return v
	}
	if v.GetList() != nil || v.GetMap() != nil || value.IsNull(v) {
		c.mismatch(v, t, where)
		return nil
	}
	read, slip, err := c.read(v, t)
	switch {
	case err != nil:
		c.mismatch(v, t, where).Hintf("%v", err)
		return nil
	case read == nil:
		c.mismatch(v, t, where)
		return nil
	case slip != "" && c.Mode == Strict:
		c.mismatch(v, t, where).Hintf("%s", slip)
		return nil
	case slip != "" && c.Mode == Lenient:
		c.Diagnostics.Warnf(diag.ValueConverted, where.at, "%s is %s, and is read as %s", c.subject(), value.KindName(v), value.KindName(read)).
			Hintf("%s", slip).Sensitive(c.secretNearby())
	}
	read.Range, read.Sensitive = v.GetRange(), v.GetSensitive()
	if t.isScalar() && !where.operand && !c.amount(read, t, where) {
		return nil
	}
	return read
}

// amount checks the number of a scalar, as it is written, against the type's data_type.
func (c *Checker) amount(scalar *modelv1.Value, t shape, where site) bool {
	name := t.data.GetUnits().GetAmountType()
	if name == "" || IsPrimitive(name) {
		return true
	}
	c.enter(step{noun: "the amount"})
	defer c.leave()
	return c.conform(value.Amount(scalar.GetScalar()), &modelv1.Schema{Type: name}, where) != nil
}

// fits reports whether v has the form of its type already.
func (c *Checker) fits(v *modelv1.Value, t shape) bool {
	switch primitive := PrimitiveOf(v); primitive {
	case Scalar:
		return t.isScalar() && v.GetScalar().GetType() == c.unitsOwner(t)
	case Boolean:
		// A script is to see true or false, however it was spelt.
		return t.primitive == Boolean && v.GetLiteral() == ""
	default:
		return t.primitive == primitive
	}
}

// unitsOwner names the first of a scalar type's ancestors to have units, so
// that values of types derived from it can be compared.
func (c *Checker) unitsOwner(t shape) string {
	for _, name := range slices.Backward(t.data.GetAncestors()) {
		if len(c.Types.GetData()[name].GetUnits().GetMultipliers()) > 0 {
			return name
		}
	}
	return t.schema.GetType()
}

const (
	addQuotes    = "put it in quotes"
	removeQuotes = "write it without quotes"
)

// read makes a new value of the type from what v says, or nil. Where v is not
// written as the standard asks, slip says how to put that right.
func (c *Checker) read(v *modelv1.Value, t shape) (read *modelv1.Value, slip string, err error) {
	if t.primitive == String {
		return value.Text(value.String(v)), addQuotes, nil
	}
	text := strings.TrimSpace(value.String(v))
	switch t.primitive {
	case Boolean:
		if !value.IsBool(v) {
			slip = "write true or false, without quotes"
		} else if c.Mode == Strict {
			slip = "write it in lower case" // TOSCA 2.0 section 9.1.1.4.
		}
		return readBoolean(text), slip, nil
	case Integer:
		if i, ok := value.ParseInteger(text); ok && value.IsText(v) {
			return value.Int(i), removeQuotes, nil
		}
		if f, ok := value.Number(v); ok && f == math.Trunc(f) && math.Abs(f) < exactIntegers {
			return value.Int(int64(f)), "write it without a fraction or an exponent", nil
		}
	case Float:
		if value.IsInt(v) {
			return floatAsTyped(float64(v.GetInteger()), text), "", nil
		}
		if f, err := strconv.ParseFloat(text, 64); err == nil && value.IsText(v) && decimal().MatchString(text) {
			return floatAsTyped(f, text), removeQuotes, nil
		}
	case Bytes:
		if data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), "")); err == nil && value.IsText(v) {
			return value.Bytes(data), "", nil
		}
	case Timestamp:
		if c.Mode == Strict && !rfc3339().MatchString(text) {
			slip = "write it as RFC 3339 does: 2024-03-09, or 2024-03-09T14:30:00Z"
		}
		timestamp, err := value.ParseTimestamp(text)
		return value.Timestamp(timestamp), slip, err
	case Version:
		if !strings.Contains(text, ".") {
			slip = "give the minor version too, as in 6.0"
		} else if c.Mode == Strict && !value.IsText(v) {
			slip = addQuotes
		}
		version, err := value.ParseVersion(text)
		return value.Version(version), slip, err
	case "":
		scalar, err := value.ParseScalar(text, c.unitsOwner(t), t.data.GetUnits())
		return value.Scalar(scalar), "", err
	}
	return nil, "", nil
}

// exactIntegers is where floats begin to skip integers, and so may not be the number that was typed.
const exactIntegers = 1 << 53

var rfc3339 = pattern.Lazy(`^\d{4}-\d\d-\d\d([Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[-+]\d\d:\d\d))?$`)

var decimal = pattern.Lazy(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func floatAsTyped(f float64, text string) *modelv1.Value {
	v := value.Float(f)
	if value.String(v) != text {
		v.Literal = text
	}
	return v
}

// readBoolean also knows the words of YAML 1.1, which older templates use.
func readBoolean(text string) *modelv1.Value {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return value.Bool(true)
	case "false", "no", "off":
		return value.Bool(false)
	}
	return nil
}
