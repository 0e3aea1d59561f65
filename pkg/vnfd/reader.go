package vnfd

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// reader takes constants out of a VNFD's templates, and keeps the first fault that it meets.
type reader struct {
	types *modelv1.Types
	err   error
}

func (r *reader) failf(at *modelv1.Range, format string, args ...any) {
	if r.err == nil {
		r.err = fault.Newf(fault.ErrInvalid, "%s:%d: %s", at.GetFile(), at.GetLine(), fmt.Sprintf(format, args...))
	}
}

func (r *reader) nodesOf(t *modelv1.Template, etsiName string) []*modelv1.NodeTemplate {
	return slices.DeleteFunc(slices.Clone(t.GetNodes()), func(n *modelv1.NodeTemplate) bool {
		return !descends(r.types.GetNode(), n.GetType(), etsiName)
	})
}

// number reads a count or a level from a field of a complex value.
func (r *reader) number(of *modelv1.Value, field string) int64 {
	v := value.Lookup(of, field)
	if n := v.GetInteger(); value.IsInt(v) && n >= 0 && n <= math.MaxInt32 {
		return n
	}
	r.failf(of.GetRange(), "%s must be a constant from 0 to %d", field, math.MaxInt32)
	return 0
}

// constant returns a policy's property, which sizes the VNF before there are inputs to evaluate a function with.
func (r *reader) constant(p *modelv1.Policy, property string) *modelv1.Value {
	v := p.GetProperties()[property]
	if !value.Known(v) {
		r.failf(v.GetRange(), "property %q of policy %q must be a constant", property, p.GetName())
	}
	return v
}

// byKey yields the entries of a map, in source order.
func byKey(m *modelv1.Value) iter.Seq2[string, *modelv1.Value] {
	return func(yield func(string, *modelv1.Value) bool) {
		for _, e := range m.GetMap().GetEntries() {
			if !yield(e.GetKey().GetText(), e.GetValue()) {
				return
			}
		}
	}
}
