package grammar

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

func (d *decoder) capabilityAssignment(e entry) *syntax.Capability {
	c := &syntax.Capability{Name: nameOf(e.Key)}
	d.fields(e, "a capability assignment",
		into("properties", &c.Properties, d.propertyAssignments),
		into("attributes", &c.Attributes, d.attributeAssignments),
		d.only1(into("occurrences", &c.Occurrences, d.capabilityOccurrences)),
		into("directives", &c.Directives, d.scopeDirectives),
	)
	return c
}

// capabilityOccurrences reads bounds, or just the upper one.
func (d *decoder) capabilityOccurrences(e entry) *modelv1.Bounds {
	if isNatural(e.Value) {
		return &modelv1.Bounds{Max: new(uint64(e.Value.Int()))}
	}
	return d.bounds(e)
}

// scopeDirectives reads where a capability is offered, or where a requirement's target is sought.
func (d *decoder) scopeDirectives(e entry) []string {
	if d.version1 {
		d.diagnostics.Notef(diag.Extension, e.Key.Range(), "before TOSCA 2.0, %q on an assignment is an extension of Tutti's", e.Key.Text)
	}
	return distinct(listOf(d, d.oneOf("internal", "external"))(e))
}

// distinct returns the first of each word, and no empty one. Only nil gives nil.
func distinct(words []string) []string {
	kept := words[:0]
	for _, word := range words {
		if word != "" && !slices.Contains(kept, word) {
			kept = append(kept, word)
		}
	}
	return kept
}

func (d *decoder) requirementAssignment(e entry) *syntax.Requirement {
	r := &syntax.Requirement{Name: nameOf(e.Key)}
	if e.Value.Kind != yamlfile.Map {
		d.requirementTarget(e, r)
		return r
	}
	d.fields(e, "a requirement assignment",
		field{key: "node", read: func(e entry) { d.requirementTarget(e, r) }},
		into("capability", &r.Capability, d.name),
		into("relationship", &r.Relationship, d.relationshipAssignment),
		into("node_filter", &r.NodeFilter, d.filter),
		d.only1(field{key: "occurrences", read: func(e entry) { d.assignedOccurrences(e, r) }}),
		d.only2(into("count", &r.Count, d.natural)),
		d.only2(field{key: "optional", read: func(e entry) { r.Optional = *d.boolean(e) }}),
		d.only2(into("allocation", &r.Allocation, d.propertyAssignments)),
		into("directives", &r.Directives, d.scopeDirectives),
		d.extension(field{key: "runtime", read: func(e entry) { r.Runtime = *d.boolean(e) }}),
	)
	return r
}

// requirementTarget reads a name or, in 2.0, [node template, index].
func (d *decoder) requirementTarget(e entry, r *syntax.Requirement) {
	switch items := e.Value.Items; {
	case e.Value.Kind != yamlfile.List || d.version1:
		r.Node = d.name(e)
	case len(items) == 2:
		r.Node, r.Index = d.name(entry{Key: e.Key, Value: items[0]}), d.natural(entry{Key: e.Key, Value: items[1]})
	default:
		d.mismatch(e, "a name or [node template, index]")
	}
}

func isNatural(n *yamlfile.Node) bool { return n.Kind == yamlfile.Integer && n.Int() >= 0 }

// natural reads a count or an index: an integer from 0 up, or a function.
func (d *decoder) natural(e entry) *modelv1.Value {
	v := d.value(e)
	switch {
	case isNatural(e.Value) || value.IsStub(v):
		return v
	case e.Value.Kind == yamlfile.Integer:
		d.invalid(e.Value, "expected an integer from 0 up for %q, found %s", e.Key.Text, e.Value.Text)
	default:
		d.mismatch(e, "an integer from 0 up")
	}
	return syntax.Malformed()
}

// assignedOccurrences asks for the fewest relationships that the bounds allow,
// and for an optional one where that is none. A plain integer is a count.
func (d *decoder) assignedOccurrences(e entry, r *syntax.Requirement) {
	if isNatural(e.Value) {
		d.slip(e.Value, "%q should be [min, max]", e.Key.Text).Hintf("write [%s, %[1]s]", e.Value.Text)
		r.Count = d.value(e)
		return
	}
	if r.Occurrences = d.bounds(e); r.Occurrences == nil {
		return
	}
	r.Optional = r.Occurrences.Min == 0
	r.Count = nearestToOne(r.Occurrences, e.Value)
}

// nearestToOne returns the count that bounds imply, or nil if they allow one.
func nearestToOne(bounds *modelv1.Bounds, at *yamlfile.Node) *modelv1.Value {
	if bounds.Min > 1 || bounds.Max != nil && *bounds.Max == 0 {
		return value.At(value.Int(int64(bounds.Min)), at.Range())
	}
	return nil
}

func (d *decoder) relationshipAssignment(e entry) *syntax.Relationship {
	r := &syntax.Relationship{}
	if e.Value.Kind != yamlfile.Map {
		r.Type = d.name(e)
		return r
	}
	d.fields(e, "a requirement's relationship", d.relationshipFields(r)...)
	return r
}
