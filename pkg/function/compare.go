package function

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Values that cannot be compared, such as a number and an unset property, pass
// no comparison (TOSCA 2.0 section 10.2.2.2). That lets a node filter rule a
// candidate out without failing.

func equal(c call) (*modelv1.Value, error) {
	a, b, err := c.align(c.arguments[0], c.arguments[1])
	return truth(value.Equal(a, b)), err
}

func ordering(holds func(order int) bool) func(call) (*modelv1.Value, error) {
	return func(c call) (*modelv1.Value, error) {
		a, b, err := c.align(c.arguments[0], c.arguments[1])
		order, ok := value.Compare(a, b)
		return truth(ok && holds(order)), err
	}
}

func validValues(c call) (*modelv1.Value, error) {
	allowed, err := c.list(1)
	if err != nil {
		return nil, err
	}
	for _, candidate := range allowed {
		a, b, err := c.align(c.arguments[0], candidate)
		if err != nil || value.Equal(a, b) {
			return yes, err
		}
	}
	return no, nil
}

// inRange tests a value, or both ends of a range, against inclusive bounds.
func inRange(c call) (*modelv1.Value, error) {
	bounds := c.arguments[1].GetList().GetItems()
	if len(bounds) != 2 {
		return nil, c.wrong(1, "a list of a lower and an upper bound")
	}
	low, high := c.arguments[0], c.arguments[0]
	if ends := low.GetList().GetItems(); len(ends) == 2 {
		low, high = ends[0], ends[1]
	}
	within, err := c.atMost(bounds[0], low)
	if within && bounds[1].GetText() != value.Unbounded {
		within, err = c.atMost(high, bounds[1])
	}
	return truth(within), err
}

func (c call) atMost(a, b *modelv1.Value) (bool, error) {
	a, b, err := c.align(a, b)
	order, ok := value.Compare(a, b)
	return ok && order <= 0, err
}
