package grammar

import (
	"strings"
	"unicode"

	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// scalarFields are the keys of a data type that derives from scalar (2.0 section 9.1.2.2).
func (d *decoder) scalarFields(s *syntax.Scalar) []field {
	fields := []field{
		into("data_type", &s.DataType, d.name),
		into("units", &s.Units, d.multipliers),
		into("prefixes", &s.Prefixes, d.multipliers),
		into("canonical_unit", &s.Canonical, d.name),
	}
	for i, f := range fields {
		fields[i] = d.only2(field{key: f.key, read: func(e entry) {
			before := d.diagnostics.Errors()
			f.read(e)
			s.Keys = append(s.Keys, nameOf(e.Key))
			s.Malformed = s.Malformed || d.diagnostics.Errors() > before
		}})
	}
	return fields
}

func (d *decoder) multipliers(e entry) []syntax.Assignment {
	if !d.section(e, yamlfile.Map) {
		return nil
	}
	if len(e.Value.Entries) == 0 {
		d.invalid(e.Value, "%q needs at least one entry", e.Key.Text)
	}
	var all []syntax.Assignment
	for _, child := range e.Value.Entries {
		name, kind := child.Key.Text, child.Value.Kind
		switch {
		case child.Key.Kind != yamlfile.Text || strings.ContainsFunc(name, unicode.IsSpace) || name == "" && e.Key.Text == "units":
			d.invalid(child.Key, "a name in %q must be a string with no white space", e.Key.Text)
		case kind != yamlfile.Integer && kind != yamlfile.Float:
			d.mismatch(child, "a number")
		default:
			all = append(all, syntax.Assignment{Name: nameOf(child.Key), Value: child.Value.Value()})
		}
	}
	return all
}
