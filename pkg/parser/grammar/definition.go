package grammar

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

func (d *decoder) properties(e entry) []*syntax.Definition { return mapOf(d, d.property)(e) }
func (d *decoder) attributes(e entry) []*syntax.Definition { return mapOf(d, d.attribute)(e) }

// validation is the key that holds a schema's clauses.
func (d *decoder) validation(s *syntax.Schema) field {
	return field{key: d.keys.validation, read: func(e entry) { s.Validations = d.validations(d, e, s) }}
}

// definitionFields are the keys that properties, attributes and parameters share.
func (d *decoder) definitionFields(def *syntax.Definition) []field {
	return []field{
		into("type", &def.Schema.Type, d.name),
		into("description", &def.Description, d.description),
		into("default", &def.Default, d.value),
		d.validation(&def.Schema),
		into("key_schema", &def.Schema.Key, d.schema),
		into("entry_schema", &def.Schema.Entry, d.schema),
		d.deprecated(into("status", &def.Status, d.status)),
		into("metadata", &def.Metadata, d.metadata),
	}
}

// status reads its word in any letter case.
func (d *decoder) status(e entry) string {
	lower := *e.Value
	lower.Text = strings.ToLower(lower.Text)
	return d.oneOf("supported", "unsupported", "experimental", "deprecated")(entry{Key: e.Key, Value: &lower})
}

func (d *decoder) propertyFields(def *syntax.Definition) []field {
	return append(d.definitionFields(def),
		into("required", &def.Required, d.boolean),
		into("value", &def.Value, d.value),
		d.only1(field{key: "external-schema", read: func(e entry) { d.externalSchema(e, &def.Schema) }}),
	)
}

// definitionKeys counts the keys of a map that a property definition may have.
func (d *decoder) definitionKeys(n *yamlfile.Node) int {
	if len(n.Entries) == 0 {
		return 0
	}
	if d.propertyKeys == nil {
		d.propertyKeys = d.propertyFields(&syntax.Definition{})
	}
	count := 0
	for _, child := range n.Entries {
		if fieldIndex(d.propertyKeys, child.Key.Text) >= 0 {
			count++
		}
	}
	return count
}

// definition reads the long notation of a property or a parameter.
func (d *decoder) definition(e entry, what string, more ...func(*syntax.Definition) field) *syntax.Definition {
	def := &syntax.Definition{Name: nameOf(e.Key)}
	fields := d.propertyFields(def)
	for _, f := range more {
		fields = append(fields, f(def))
	}
	d.fields(e, what, fields...)
	if !d.version1 && def.Default != nil && def.Required != nil && !*def.Required {
		d.diagnostics.Warnf(diag.Nonstandard, e.Key.Range(), "%q is not required, so it should have no default", e.Key.Text).
			Hintf(`the default applies all the same; remove "required"`).Sensitive(schema.SensitiveName(e.Key.Text))
	}
	return def
}

// fixed reads the short notation, in which a name is followed by its value.
func (d *decoder) fixed(e entry) *syntax.Definition {
	return &syntax.Definition{Name: nameOf(e.Key), Value: d.value(e), Short: true}
}

// isBareValue reports whether what stands for a property or attribute is a value, not a definition.
func (d *decoder) isBareValue(n *yamlfile.Node) bool {
	if n.Kind != yamlfile.Map {
		return n.Kind != yamlfile.Null
	}
	return len(n.Entries) > 0 && d.definitionKeys(n) == 0 && !slices.ContainsFunc(n.Entries, isSlipForType)
}

// property reads a definition, or the value that a refinement fixes (1.3 section 3.6.10.6).
func (d *decoder) property(e entry) *syntax.Definition {
	if d.isBareValue(e.Value) {
		return d.fixed(e)
	}
	return d.definition(e, "a property definition")
}

func (d *decoder) attribute(e entry) *syntax.Definition {
	def := &syntax.Definition{Name: nameOf(e.Key)}
	if d.isBareValue(e.Value) {
		def.Default = d.value(e)
		return def
	}
	d.fields(e, "an attribute definition", append(d.definitionFields(def), field{key: "required", read: func(e entry) {
		d.slip(e.Key, `"required" has no effect on an attribute`)
	}})...)
	return def
}

// parameter reads an operation's input in a type: a definition, or else a value.
func (d *decoder) parameter(e entry) *syntax.Definition {
	keys := d.definitionKeys(e.Value)
	if keys > 0 && (keys == len(e.Value.Entries) || e.Value.Lookup("type") != nil) {
		return d.definition(e, "an input definition")
	}
	return d.fixed(e)
}

// argument reads an operation's input in a template. It is a value, unless in 1.x it
// is plainly a definition: one with a type, and a value or "required".
func (d *decoder) argument(e entry) *syntax.Definition {
	n := e.Value
	if d.version1 && n.Lookup("type") != nil && d.definitionKeys(n) == len(n.Entries) {
		if n.Lookup("value") != nil || n.Lookup("default") != nil || n.Lookup("required") != nil {
			return d.definition(e, "an input definition")
		}
		d.diagnostics.Warnf(diag.Nonstandard, n.Range(), "input %q looks like a definition, but is passed on as a map", e.Key.Text).
			Hintf("a template assigns inputs, and its types define them")
	}
	return d.fixed(e)
}

// schema reads a key or entry schema: a type's name, or a map.
func (d *decoder) schema(e entry) *syntax.Schema {
	s := &syntax.Schema{Range: e.Key.Range()}
	if e.Value.Kind != yamlfile.Map {
		s.Type = d.name(e)
		return s
	}
	d.fields(e, "a schema",
		into("type", &s.Type, d.name),
		checked("description", d.text),
		d.only2(checked("metadata", d.metadata)),
		d.validation(s),
		into("key_schema", &s.Key, d.schema),
		into("entry_schema", &s.Entry, d.schema),
	)
	return s
}

func isSlipForType(e entry) bool {
	_, near := diag.Nearest(e.Key.Text, slices.Values([]string{"type"}))
	return near && len(e.Key.Text) <= len("types")
}
