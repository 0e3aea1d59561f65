package link

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Role is what a definition defines, as messages call it.
type Role string

// The roles of a definition. Inputs and outputs are parameters, which need no type.
const (
	Property  Role = "property"
	Attribute Role = "attribute"
	Input     Role = "input"
	Output    Role = "output"
)

func (r Role) of(name string) string { return string(r) + " " + strconv.Quote(name) }

func (r Role) unknown() diag.Code {
	if r == Attribute {
		return diag.UnknownAttribute
	}
	return diag.UnknownProperty
}

type definitionMap = map[string]*modelv1.Definition

// Parameters links a topology's inputs or outputs.
func (s Scope) Parameters(role Role, declared []*syntax.Definition) map[string]*modelv1.Definition {
	defer s.settle()
	return s.definitions(role, nil, declared)
}

func (s Scope) definitions(role Role, inherited definitionMap, declared []*syntax.Definition) definitionMap {
	return overlay(inherited, declared, func(all definitionMap, d *syntax.Definition) (string, *modelv1.Definition) {
		parent := all[d.Name.Text]
		if parent == nil && !d.Schema.Type.Given() && (role == Property || role == Attribute) {
			s.needs("type", string(role), d.Name, maps.Keys(inherited))
			untyped := s.definition(role, nil, d)
			untyped.Required = false
			meant, _ := diag.Nearest(d.Name.Text, maps.Keys(inherited))
			untyped.Sensitive = untyped.Sensitive || inherited[meant].GetSensitive()
			return d.Name.Text, untyped
		}
		s.checkFinal(role, parent, d)
		return d.Name.Text, s.definition(role, parent, d)
	})
}

// refinements is definitions where 2.0 allows no new ones: those of the type
// owner, as a capability or a requirement uses it (sections 8.2 and 8.4).
func (s Scope) refinements(role Role, owner string, inherited definitionMap, declared []*syntax.Definition) definitionMap {
	if s.names.File.Version1 || s.orphan {
		return s.definitions(role, inherited, declared)
	}
	return s.definitions(role, inherited, slices.DeleteFunc(slices.Clone(declared), func(d *syntax.Definition) bool {
		if inherited[d.Name.Text] == nil {
			s.diagnostics.Errorf(role.unknown(), d.Name.Range, "%q has no %s to refine", owner, role.of(d.Name.Text)).
				Hintf("to add one, derive a type from it").Suggest(d.Name.Text, maps.Keys(inherited)).Sensitive(schema.SensitiveName(d.Name.Text))
		}
		return inherited[d.Name.Text] == nil
	}))
}

// checkFinal reports a parameter that is given a value or a mapping for the second time (2.0 section 9.7).
func (s Scope) checkFinal(role Role, parent *modelv1.Definition, d *syntax.Definition) {
	before, after := cmp.Or(parent.GetValue(), parent.GetMapping()), cmp.Or(d.Value, d.Mapping)
	if s.final[parent] && after != nil && !value.Equal(before, after) && value.String(before) != value.String(after) {
		s.diagnostics.Errorf(diag.FixedValue, d.Name.Range, "%s is fixed, and cannot be given anew", role.of(d.Name.Text)).
			Relatedf(parent.GetRange(), "it is fixed here").Sensitive(parent.GetSensitive())
	}
}

// definition applies d to the definition that it refines, which may be nil.
func (s Scope) definition(role Role, parent *modelv1.Definition, d *syntax.Definition) *modelv1.Definition {
	def := &modelv1.Definition{
		Range:       d.Name.Range,
		Description: cmp.Or(d.Description, parent.GetDescription()),
		Metadata:    d.Metadata,
		Schema:      s.refineSchema(parent.GetSchema(), &d.Schema, parent.GetRange()),
		Required:    parent.GetRequired(),
		Sensitive:   parent.GetSensitive(),
		Default:     cmp.Or(d.Default, parent.GetDefault()),
		Value:       cmp.Or(d.Value, parent.GetValue()),
		Mapping:     cmp.Or(d.Mapping, parent.GetMapping()),
		Status:      cmp.Or(d.Status, parent.GetStatus()),
	}
	if parent == nil {
		// An input that is assigned and never declared may turn out to have no
		// value, as when a delete reads what a failed create should have set.
		declared := d.Value == nil || d.Schema.Type.Given()
		def.Required, def.Sensitive = role == Property || role == Input && declared, schema.SensitiveName(d.Name.Text)
	}
	if d.Metadata == nil {
		def.Metadata = parent.GetMetadata()
	} else if mark := d.Metadata["sensitive"]; mark != nil {
		def.Sensitive = s.sensitiveMark(mark)
	}
	if d.Required != nil {
		if role == Property && parent.GetRequired() && !*d.Required && def.Default == nil && def.Value == nil {
			s.Slipf(diag.InvalidRefinement, d.Name.Range, "%s is required, and a refinement should not make it optional", role.of(d.Name.Text)).
				Relatedf(parent.GetRange(), "the refined definition is here")
		}
		def.Required = *d.Required
	}
	if role != Property && (s.final[parent] || !s.names.File.Version1 && !s.assigning && cmp.Or(d.Value, d.Mapping) != nil) {
		s.final[def] = true
	}
	if def.Default != nil || def.Value != nil {
		check := pendingValues{scope: s, definition: def, subject: role.of(d.Name.Text)}
		if role == Property && d.Value != nil && parent.GetValue() != nil {
			check.fixedBy = parent
		}
		s.pending.values = append(s.pending.values, check)
	}
	return def
}

// sensitiveMark reads metadata's "sensitive". 1.x metadata is text, so that may be quoted.
func (s Scope) sensitiveMark(mark *modelv1.Value) bool {
	text := value.String(mark)
	if !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
		s.diagnostics.Errorf(diag.InvalidSyntax, mark.GetRange(), `"sensitive" must be true or false`)
	}
	return !strings.EqualFold(text, "false")
}
