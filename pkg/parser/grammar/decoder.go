package grammar

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// entry is what every decoder takes: a value, and the key that messages call it by.
type entry = yamlfile.Entry

type decoder struct {
	*dialect
	file        *syntax.File
	diagnostics *diag.List
	// propertyKeys is kept for its keys alone.
	propertyKeys []field
}

// field is a key that a map may have, and what to do with it.
//
// A decoder lists its fields anew for each map. They stay off the heap only while no part of one
// is kept, so a message takes its key from name.
type field struct {
	key      string
	read     func(entry)
	required bool
	// unoffered keeps a key that is of no use to an author out of hints.
	unoffered bool
}

func (f field) name() string { return strings.Clone(f.key) }

// into is a field whose value is decoded and stored.
func into[T any](key string, target *T, decode func(entry) T) field {
	return field{key: key, read: func(e entry) { *target = decode(e) }}
}

// checked is a field that must be well formed, and has no bearing on the model.
func checked[T any](key string, decode func(entry) T) field {
	return field{key: key, read: func(e entry) { decode(e) }}
}

func required(f field) field {
	f.required = true
	return f
}

// refused is a field that a deployment would be wrong without, and that Tutti cannot honour.
func (d *decoder) refused(key string) field {
	return field{key: key, unoffered: true, read: func(e entry) {
		d.diagnostics.Errorf(diag.Unsupported, e.Key.Range(), "%q is not supported", key)
	}}
}

// fields reads a map that has a fixed set of keys. A null is an empty map.
func (d *decoder) fields(e entry, what string, fields ...field) {
	d.openFields(e, what, nil, fields...)
}

// openFields is fields, except that the keys it does not know go to other, if there is one.
func (d *decoder) openFields(e entry, what string, other func(entry), fields ...field) {
	if e.Value.Kind != yamlfile.Null && !d.expect(e, yamlfile.Map) {
		return
	}
	var seen uint64
	var lacking *lacks
	for _, child := range e.Value.Entries {
		i := fieldIndex(fields, child.Key.Text)
		switch {
		case i < 0 && other != nil:
			other(child)
		case i < 0:
			if lacking == nil {
				lacking = lacksOf(e.Value, fields)
			}
			i = fieldIndex(fields, d.unknownKey(child.Key, what, lacking))
		}
		if i >= 0 {
			seen |= 1 << i
			fields[i].read(child)
		}
	}
	for i, f := range fields {
		if f.required && seen&(1<<i) == 0 {
			d.diagnostics.Errorf(diag.MissingKey, e.Key.Range(), "%s needs %q", what, f.name())
		}
	}
}

func fieldIndex(fields []field, key string) int {
	return slices.IndexFunc(fields, func(f field) bool { return f.key == key && key != "" })
}

// expect reports a value that is not of the kind.
func (d *decoder) expect(e entry, kind yamlfile.Kind) bool {
	if e.Value.Kind != kind {
		d.mismatch(e, kind.String())
	}
	return e.Value.Kind == kind
}

func (d *decoder) mismatch(e entry, want string) {
	at := e.Value
	if at.Kind == yamlfile.Null {
		at = e.Key
	}
	d.invalid(at, "expected %s for %q, found %s", want, e.Key.Text, e.Value.Kind).
		Sensitive(schema.SensitiveName(e.Key.Text))
}

func (d *decoder) invalid(at *yamlfile.Node, format string, args ...any) diag.Finding {
	return d.diagnostics.Errorf(diag.InvalidSyntax, at.Range(), format, args...)
}

// slip reports a notation that bends the standard, and that only 1.x may use.
func (d *decoder) slip(at *yamlfile.Node, format string, args ...any) diag.Finding {
	if !d.version1 {
		return d.invalid(at, format, args...)
	}
	return d.diagnostics.Warnf(diag.Nonstandard, at.Range(), format, args...)
}
