package resolve

import (
	"fmt"
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// resource is a capability's property that relationships take parts of.
type resource struct {
	name string
	// unit is the type of a scalar, and empty for a number.
	unit string
}

// portion is what one relationship takes of one resource.
type portion struct {
	resource
	amount  amount
	written *modelv1.Value
}

// demand is all that one relationship takes. Equal demands are one object.
type demand struct {
	// plain is the allocation, and metered adds the reservation to it.
	plain, metered []portion
	// invalid is a portion that is no amount, which nothing can fulfil.
	invalid *portion
}

func (d *demand) on(c *candidate) []portion {
	if c.GetMetered() {
		return d.metered
	}
	return d.plain
}

func (p *problem) demandOf(r *resolutionv1.Requirement) *demand {
	var d demand
	var key []byte
	add := func(portions []portion, name string, written *modelv1.Value) []portion {
		part, ok := p.portion(name, written)
		if !ok && d.invalid == nil {
			d.invalid = &part
		}
		key = fmt.Appendf(key, "%q%s%t", name, value.Key(part.written), value.Sensitive(written))
		return append(portions, part)
	}
	if allocation := r.GetAllocation(); len(allocation) > 0 {
		for _, name := range slices.Sorted(maps.Keys(allocation)) {
			d.plain = add(d.plain, name, allocation[name])
		}
	}
	d.metered = slices.Clip(d.plain)
	if reservation := r.GetReservation(); p.metered && len(reservation) > 0 {
		key = append(key, '+')
		for _, name := range slices.Sorted(maps.Keys(reservation)) {
			if r.GetAllocation()[name] == nil {
				d.metered = add(d.metered, name, reservation[name])
			}
		}
	}
	if p.demands[string(key)] == nil {
		p.demands[string(key)] = new(d)
	}
	return p.demands[string(key)]
}

// portion reads an amount. Text is read as the scalar that candidates have by
// that name, since a requirement need not know its target's type.
func (p *problem) portion(name string, written *modelv1.Value) (portion, bool) {
	if value.IsText(written) {
		unit := p.scalarType(name)
		if scalar, err := value.ParseScalar(written.GetText(), unit, p.types.GetData()[unit].GetUnits()); err == nil {
			written = value.InPlaceOf(value.Scalar(scalar), written)
		}
	}
	a, unit, ok := measure(written)
	return portion{resource{name, unit}, a, written}, ok && a != boundless()
}

func (p *problem) scalarType(property string) string {
	if p.scalars == nil {
		p.scalars = map[string]string{}
		for _, c := range p.candidates {
			for _, capability := range c.GetCapabilities() {
				for name, v := range capability.GetProperties() {
					// Taking the greatest keeps the order of the maps out of it.
					p.scalars[name] = max(p.scalars[name], v.GetScalar().GetType())
				}
			}
		}
	}
	return p.scalars[property]
}
