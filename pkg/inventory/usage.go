package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// rounding is how far a sum of floats may stray from that of the decimals written.
const rounding = 1e-12

// meter is a property of a capability or, with no property, its relationships.
type meter struct{ capability, property string }

// gauge is a sum on one meter.
type gauge struct {
	total float64
	// sensitive is set if any term is.
	sensitive bool
}

type gauges map[meter]gauge

func (g gauges) add(holdings []*inventoryv1.Holding) gauges {
	for _, h := range holdings {
		if h.GetCapability() == "" {
			continue
		}
		count := meter{capability: h.GetCapability()}
		g[count] = gauge{total: g[count].total + 1}
		for property, v := range h.GetAllocation() {
			m := meter{h.GetCapability(), property}
			g[m] = gauge{g[m].total + amount(v), g[m].sensitive || v.GetSensitive()}
		}
	}
	return g
}

func amount(v *modelv1.Value) float64 {
	number, _ := value.Number(v)
	return cmp.Or(number, v.GetScalar().GetMagnitude())
}

func (s *State) used(r *inventoryv1.Resource) gauges { return s.heldOf(serialOf(r)).add(r.GetOwn()) }

// heldOf sums what deployments hold of a resource.
func (s *State) heldOf(serial uint64) gauges {
	g := gauges{}
	for _, holdings := range s.held[serial] {
		g.add(holdings)
	}
	return g
}

// capacity returns nil for a capability that takes any number of relationships.
func (s *State) capacity(r *inventoryv1.Resource, m meter) *modelv1.Value {
	capability := r.GetNode().GetCapabilities()[m.capability]
	if m.property != "" {
		return value.OrNull(capability.GetProperties()[m.property])
	}
	bounds := cmp.Or(capability.GetOccurrences(), s.typeOf(r).GetCapabilities()[m.capability].GetOccurrences())
	if bounds == nil || bounds.Max == nil {
		return nil
	}
	return value.Int(int64(bounds.GetMax()))
}

func (s *State) typeOf(r *inventoryv1.Resource) *modelv1.Type {
	return s.types[r.GetTypes()].GetNode()[r.GetNode().GetType()]
}

// HasRoom reports whether a resource offers, and has room for, some more holdings.
func (s *State) HasRoom(r *inventoryv1.Resource, more []*inventoryv1.Holding) bool {
	used := s.used(r)
	for m, wanted := range (gauges{}).add(slices.DeleteFunc(slices.Clone(more), (*inventoryv1.Holding).GetForced)) {
		if !s.fits(r, m, used[m].total+wanted.total) {
			return false
		}
	}
	return true
}

// fits reports whether a resource offers so much in all on a meter.
func (s *State) fits(r *inventoryv1.Resource, m meter, total float64) bool {
	capacity := s.capacity(r, m)
	return !slices.Contains(r.GetWithheld(), m.capability) && (capacity == nil || total <= amount(capacity)*(1+rounding))
}

// spares is fits for what deployments hold, beside what the resource's provider takes.
func (s *State) spares(r *inventoryv1.Resource, m meter, held float64) bool {
	return s.fits(r, m, held+gauges{}.add(r.GetOwn())[m].total)
}

// holdersOf returns the names of the deployments that hold any of some resources.
func (s *State) holdersOf(serials ...uint64) []string {
	var names []string
	for _, serial := range serials {
		for uid := range s.held[serial] {
			names = append(names, s.holders[uid].GetName())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// List describes the resources and then the hosts, in order of name.
func (s *State) List() []*inventoryv1.Entry {
	var entries []*inventoryv1.Entry
	for _, named := range []map[string]*inventoryv1.Resource{s.named, s.hosts} {
		for _, name := range slices.Sorted(maps.Keys(named)) {
			r := named[name]
			entries = append(entries, &inventoryv1.Entry{
				Name: name, Type: r.GetNode().GetType(), Deployment: r.GetNode().GetOrigin().GetDeployment(),
				Usage: s.usage(r), Holders: s.holdersOf(serialOf(r)), Host: r.GetHost(), Untold: s.hasUntold(r),
			})
		}
	}
	return entries
}

func (s *State) usage(r *inventoryv1.Resource) []*inventoryv1.Usage {
	used := s.used(r)
	for name := range s.typeOf(r).GetCapabilities() {
		if m := (meter{capability: name}); used[m].total == 0 && s.capacity(r, m) != nil {
			used[m] = gauge{}
		}
	}
	for _, property := range Reservable() {
		if m := (meter{HostCapability, property}); r.GetHost() != nil && used[m].total == 0 && !value.IsNull(s.capacity(r, m)) {
			used[m] = gauge{}
		}
	}
	var usage []*inventoryv1.Usage
	for m, g := range used {
		if slices.Contains(r.GetWithheld(), m.capability) {
			continue
		}
		capacity := s.capacity(r, m)
		u := &inventoryv1.Usage{Capability: m.capability, Property: m.property, Used: s.like(r, capacity, g.total)}
		if g.sensitive {
			u.Used = value.Redact(value.MarkSensitive(u.GetUsed()))
		}
		if capacity != nil {
			u.Capacity = value.Redact(capacity)
		}
		usage = append(usage, u)
	}
	slices.SortFunc(usage, func(a, b *inventoryv1.Usage) int {
		return cmp.Or(cmp.Compare(a.GetCapability(), b.GetCapability()), cmp.Compare(a.GetProperty(), b.GetProperty()))
	})
	return usage
}

// like writes an amount as the capacity is written: as a number, or in its unit.
func (s *State) like(r *inventoryv1.Resource, capacity *modelv1.Value, total float64) *modelv1.Value {
	if scalar := capacity.GetScalar(); scalar.GetMagnitude() != 0 {
		size := scalar.GetMagnitude() / amount(value.Amount(scalar))
		units := s.types[r.GetTypes()].GetData()[scalar.GetType()].GetUnits().GetMultipliers()
		if r.GetHost() != nil {
			units = map[string]float64{sizeUnit: mebibyte}
		}
		for _, unit := range slices.Sorted(maps.Keys(units)) {
			if ratio := units[unit] / size; 1-rounding < ratio && ratio < 1+rounding {
				text := strconv.FormatFloat(total/units[unit], 'g', 12, 64) + " " + unit
				return value.Scalar(&modelv1.Scalar{Text: text, Type: scalar.GetType(), Magnitude: total})
			}
		}
	}
	if whole, ok := value.Whole(total); ok {
		return value.Int(whole)
	}
	return value.Float(total)
}
