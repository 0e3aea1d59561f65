package function

import (
	"fmt"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// call is a call whose arguments are known. The slice of arguments is lent: a
// result must not keep it.
type call struct {
	evaluator *Evaluator
	source    *modelv1.Value
	arguments []*modelv1.Value
}

func (c call) name() string { return c.source.GetCall().GetFunction() }

func (c call) sensitive() bool {
	return c.source.GetSensitive() || slices.ContainsFunc(c.arguments, value.Sensitive)
}

// describe shows an argument, or a part of one, unless the call involves a secret.
func (c call) describe(v *modelv1.Value) string {
	if c.sensitive() && !value.IsNull(v) {
		v = value.MarkSensitive(v)
	}
	return value.Describe(v)
}

// wrong says that argument i is not what the function wants.
func (c call) wrong(i int, want string) error {
	return fmt.Errorf("argument %d is %s, but must be %s", i+1, c.describe(c.arguments[i]), want)
}

func (c call) list(i int) ([]*modelv1.Value, error) {
	if c.arguments[i].GetList() == nil {
		return nil, c.wrong(i, "a list")
	}
	return c.arguments[i].GetList().GetItems(), nil
}

// units returns the units of a scalar's type.
func (c call) units(scalar *modelv1.Scalar) *modelv1.Units {
	return c.evaluator.Types.GetData()[scalar.GetType()].GetUnits()
}

// like reads v as a scalar, version or timestamp if model is one. The operands
// of a node filter are written before anyone knows what they will be compared with.
func (c call) like(v, model *modelv1.Value) (*modelv1.Value, error) {
	if _, isNumber := value.Number(v); !isNumber && !value.IsText(v) {
		return v, nil
	}
	var err error
	typed := v
	switch kind := model.GetKind().(type) {
	case *modelv1.Value_Scalar:
		var scalar *modelv1.Scalar
		scalar, err = value.ParseScalar(value.String(v), kind.Scalar.GetType(), c.units(kind.Scalar))
		typed = value.Scalar(scalar)
	case *modelv1.Value_Version:
		var version *modelv1.Version
		version, err = value.ParseVersion(value.String(v))
		typed = value.Version(version)
	case *modelv1.Value_Timestamp:
		var timestamp *modelv1.Timestamp
		timestamp, err = value.ParseTimestamp(value.String(v))
		typed = value.Timestamp(timestamp)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not %s: %w", c.describe(v), value.KindName(model), err)
	}
	return typed, nil
}

// align reads each of two values like the other.
func (c call) align(a, b *modelv1.Value) (x, y *modelv1.Value, err error) {
	if x, err = c.like(a, b); err != nil {
		return nil, nil, err
	}
	y, err = c.like(b, a)
	return x, y, err
}
