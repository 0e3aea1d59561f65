package link

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Defaults returns the values that definitions give by themselves.
func Defaults(definitions map[string]*modelv1.Definition) map[string]*modelv1.Value {
	var values map[string]*modelv1.Value
	for name, def := range definitions {
		if v := cmp.Or(def.Value, def.Default); !value.IsNull(v) || v != nil && def.Schema.GetType() == schema.Nil {
			if values == nil {
				values = map[string]*modelv1.Value{}
			}
			values[name] = v
		}
	}
	return values
}

// Assign returns base with the assignments applied, or base itself if there are
// none. In 1.x, a null assigns nothing. owner is the type that has the definitions.
func (s Scope) Assign(role Role, owner string, definitions map[string]*modelv1.Definition,
	base map[string]*modelv1.Value, assignments []syntax.Assignment,
) map[string]*modelv1.Value {
	return overlay(base, assignments, func(_ map[string]*modelv1.Value, a syntax.Assignment) (string, *modelv1.Value) {
		def := definitions[a.Name.Text]
		switch {
		case def == nil:
			return s.unknownAssignment(role, owner, definitions, a)
		case value.IsNull(a.Value) && s.names.File.Version1 && def.Schema.GetType() != schema.Nil:
			return "", nil
		}
		subject := role.of(a.Name.Text)
		v := s.conform(a.Value, def, subject)
		s.checkFixed(v, def, subject)
		return a.Name.Text, v
	})
}

// unknownAssignment stands in for the assignment that was likely meant, so that it is not also missed.
func (s Scope) unknownAssignment(role Role, owner string, definitions definitionMap, a syntax.Assignment) (string, *modelv1.Value) {
	meant, near := diag.Nearest(a.Name.Text, maps.Keys(definitions))
	s.Unchecked(a)
	if definitions[meant].GetSensitive() {
		s.secrets = append(s.secrets, a.Value.GetRange())
	}
	finding := s.diagnostics.Errorf(role.unknown(), a.Name.Range, "%q has no %s", owner, role.of(a.Name.Text))
	if !near {
		return "", nil
	}
	finding.Hintf("did you mean %q?", meant)
	return meant, syntax.Malformed()
}

// Missing returns the names of the required definitions that have no value, in order.
func Missing(definitions map[string]*modelv1.Definition, values map[string]*modelv1.Value) []string {
	var missing []string
	for name, def := range definitions {
		if def.Required && values[name] == nil {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	return missing
}

// ReportMissing reports required properties that owner, such as `node "web"`, gives no value.
func (l *Linker) ReportMissing(owner string, at *modelv1.Range, definitions map[string]*modelv1.Definition, missing []string) {
	for _, name := range missing {
		l.diagnostics.Errorf(diag.MissingProperty, at, "%s needs a value for property %q", owner, name).
			Relatedf(definitions[name].GetRange(), "it is required here")
	}
}

// Conform checks a value against a data type.
func (s Scope) Conform(v *modelv1.Value, dataType, subject string) *modelv1.Value {
	s.Type(syntax.DataKind, dataType)
	return s.conform(v, &modelv1.Definition{Schema: &modelv1.Schema{Type: dataType}}, subject)
}

// fileChecker returns the checker, set to the mode of this file's version.
func (s Scope) fileChecker() *schema.Checker {
	s.checker.Mode = schema.Strict
	if s.names.File.Version1 {
		s.checker.Mode = schema.Lenient
	}
	return &s.checker
}

func (s Scope) conform(v *modelv1.Value, def *modelv1.Definition, subject string) *modelv1.Value {
	conformed := s.fileChecker().Conform(v, def, subject)
	// Only a lone query is sure to have no secret written in it.
	if (def.Sensitive || value.Sensitive(conformed)) && !function.IsQuery(v) {
		s.secrets = append(s.secrets, v.GetRange())
	}
	if conformed == nil {
		return syntax.Malformed()
	}
	return conformed
}

// checkFixed reports a value that differs from the one that def fixes. def may be nil.
// Before 1.3, the notation for a fixed value gave a default, so in 1.x the new value stands.
func (s Scope) checkFixed(v *modelv1.Value, def *modelv1.Definition, subject string) {
	fixed := def.GetValue()
	if fixed != nil && fixed.GetRange() != nil && v.GetRange() != nil && !value.Equal(v, fixed) {
		s.Slipf(diag.FixedValue, v.GetRange(), "%s is fixed as %s", subject, value.Describe(fixed)).
			Relatedf(fixed.GetRange(), "it is fixed here")
	}
}
