package engine

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// Reader returns a function that gives the current value of a property or an
// attribute, or nil if it has none. It serves until the next event.
func (d *Deployment) Reader() func(*modelv1.Reference) *modelv1.Value {
	r := d.read()
	return func(reference *modelv1.Reference) *modelv1.Value {
		return r.current(topology.AttributeOf(reference)).value
	}
}
