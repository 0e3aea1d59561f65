package link

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// unitTable holds a scalar type's units and prefixes apart, as a derived type may add to either.
type unitTable struct{ units, prefixes map[string]float64 }

// scalar applies a declaration to the inherited units, which may be nil (2.0
// section 9.1.2.2). It returns nil after an error, and then any value passes.
func (s Scope) scalar(parent *modelv1.Units, d *syntax.Type) *modelv1.Units {
	own, first := &d.Scalar, s.primitive(d.Parent.Text) == schema.Scalar
	switch {
	case own.Malformed:
		return nil
	case first && own.Units == nil:
		s.diagnostics.Errorf(diag.MissingKey, d.Name.Range, `scalar type %q needs "units"`, d.Name.Text)
		return nil
	case len(own.Keys) == 0:
		return parent
	case !first && parent == nil:
		if !s.orphan && !s.Derives(syntax.DataKind, s.Resolve(syntax.DataKind, d.Parent), schema.Scalar) || !d.Parent.Given() {
			s.diagnostics.Errorf(diag.InvalidUnits, own.Keys[0].Range, `only a type that derives from "scalar" can have %q`, own.Keys[0].Text)
		}
		return nil
	}

	before := s.diagnostics.Errors()
	units := &modelv1.Units{AmountType: s.amountType(parent, own.DataType), Relaxed: parent.GetRelaxed()}
	if units.AmountType == "" {
		return nil
	}
	units.Integral = s.Derives(syntax.DataKind, units.AmountType, schema.Integer)
	table, known := s.unitTables[parent]
	if !known {
		table.units = parent.GetMultipliers()
	}
	table = unitTable{
		units:    s.multipliers("unit", table.units, own.Units, units.AmountType),
		prefixes: s.multipliers("prefix", table.prefixes, own.Prefixes, units.AmountType),
	}
	if len(table.prefixes) > 0 && len(table.units) > 1 {
		s.diagnostics.Errorf(diag.InvalidUnits, d.Name.Range, "scalar type %q has prefixes, so it can have only one unit", d.Name.Text).
			Hintf(`list each unit in full under "units"`)
		return nil
	}
	units.Multipliers = table.combined()
	units.Canonical = s.canonical(parent, table, units.Multipliers, d)
	if s.diagnostics.Errors() > before {
		return nil
	}
	s.unitTables[units] = table
	return units
}

// amountType returns the type of a scalar's number, or "" after an error.
func (s Scope) amountType(parent *modelv1.Units, name syntax.Name) string {
	inherited := cmp.Or(parent.GetAmountType(), schema.Float)
	if !name.Given() {
		return inherited
	}
	named := s.Resolve(syntax.DataKind, name)
	switch {
	case named == "":
	case parent != nil && named != inherited:
		s.diagnostics.Errorf(diag.InvalidRefinement, name.Range, `a derived scalar type cannot change "data_type", which is %q`, inherited)
	case !s.Derives(syntax.DataKind, named, schema.Integer) && !s.Derives(syntax.DataKind, named, schema.Float):
		s.diagnostics.Errorf(diag.InvalidUnits, name.Range, `"data_type" must be integer or float, or derive from one, and %q does not`, named)
	default:
		s.pending.dataTypes = append(s.pending.dataTypes, named)
		return named
	}
	return ""
}

func (s Scope) multipliers(what string, inherited map[string]float64, declared []syntax.Assignment, amountType string) map[string]float64 {
	all := make(map[string]float64, len(inherited)+len(declared))
	maps.Copy(all, inherited)
	for _, d := range declared {
		subject := "the multiplier of " + what + " " + strconv.Quote(d.Name.Text)
		s.pending.values = append(s.pending.values, pendingValues{
			scope: s, subject: subject, definition: &modelv1.Definition{Schema: &modelv1.Schema{Type: amountType}, Value: d.Value},
		})
		multiplier, _ := value.Number(d.Value)
		if before, repeated := inherited[d.Name.Text]; repeated && before != multiplier {
			s.diagnostics.Errorf(diag.InvalidRefinement, d.Value.GetRange(), "%s is inherited as %v, and cannot change", subject, before)
		} else if !(multiplier > 0) || math.IsInf(multiplier, 0) {
			s.diagnostics.Errorf(diag.InvalidUnits, d.Value.GetRange(), "%s must be a finite number above 0", subject)
		}
		all[d.Name.Text] = multiplier
	}
	return all
}

func (t unitTable) combined() map[string]float64 {
	if len(t.prefixes) == 0 {
		return t.units
	}
	all := make(map[string]float64, len(t.prefixes))
	for unit, multiplier := range t.units {
		for prefix, factor := range t.prefixes {
			all[prefix+unit] = value.Scale(factor, multiplier)
		}
	}
	return all
}

// canonical returns the unit in which amounts are kept. Its multiplier is 1.
func (s Scope) canonical(parent *modelv1.Units, table unitTable, all map[string]float64, d *syntax.Type) string {
	named, ones := d.Scalar.Canonical, unitsOfOne(all)
	_, known := all[named.Text]
	switch {
	case len(unitsOfOne(table.units)) == 0:
		s.diagnostics.Errorf(diag.InvalidUnits, d.Name.Range, "scalar type %q needs a unit whose multiplier is 1", d.Name.Text)
	case len(ones) == 0:
		s.diagnostics.Errorf(diag.InvalidUnits, d.Name.Range, "scalar type %q needs a prefix whose multiplier is 1", d.Name.Text).
			Hintf(`add "": 1, to allow the unit by itself`)
	case parent != nil:
		if named.Given() && named.Text != parent.Canonical {
			s.diagnostics.Errorf(diag.InvalidRefinement, named.Range, `a derived scalar type cannot change "canonical_unit", which is %q`, parent.Canonical)
		}
		return parent.Canonical
	case !named.Given():
		if len(ones) > 1 {
			s.diagnostics.Errorf(diag.MissingKey, d.Name.Range,
				`scalar type %q needs "canonical_unit", as %q and %q both have the multiplier 1`, d.Name.Text, ones[0], ones[1])
		}
		return ones[0]
	case !known:
		s.diagnostics.Errorf(diag.InvalidUnits, named.Range, "scalar type %q has no unit %q", d.Name.Text, named.Text).
			Suggest(named.Text, slices.Values(ones))
	case all[named.Text] != 1:
		s.diagnostics.Errorf(diag.InvalidUnits, named.Range, "the canonical unit must have the multiplier 1, and %q has %v", named.Text, all[named.Text])
	}
	return named.Text
}

func unitsOfOne(multipliers map[string]float64) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(multipliers)), func(unit string) bool { return multipliers[unit] != 1 })
}
