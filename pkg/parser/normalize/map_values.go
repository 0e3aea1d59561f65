package normalize

import (
	"maps"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func (m *mapper) mapProperties(d *syntax.Substitution) {
	inputs, given := m.template.Inputs, map[string]*modelv1.Range{}
	errors := m.diagnostics.Errors()
	for _, p := range d.Properties {
		if p.Constant != nil && !m.namesInput(p) {
			m.requireConstant(p)
			continue
		}
		mapping := m.valueMapping(link.Property, inputs, p)
		if first := given[mapping.Parameter]; first != nil && mapping.Parameter != "" {
			m.diagnostics.Errorf(diag.InvalidMapping, mapping.Range, "input %q is given two properties", mapping.Parameter).
				Relatedf(first, "this is the first")
		}
		given[mapping.Parameter] = mapping.Range
		m.result.Properties = append(m.result.Properties, mapping)
	}
	// A faulty mapping may be the one that was meant for an input.
	sound := m.diagnostics.Errors() == errors
	for _, name := range sortedKeys(inputs) {
		switch input := inputs[name]; {
		case given[name] != nil:
		case d.ByName && m.outer.Properties[name] != nil:
			m.result.Properties = append(m.result.Properties, sameName(name, input))
		case sound && input.Required && input.Default == nil && input.Value == nil:
			m.scope.Slipf(diag.UnmappedInput, input.Range, "input %q is required, and no property of %q is mapped to it", name, m.outer.Name).
				Hintf("map a property to it, or give it a default").Relatedf(d.Range, "the mappings are here")
		}
	}
}

func (m *mapper) mapAttributes(d *syntax.Substitution) {
	mapped := map[string]bool{}
	for _, a := range d.Attributes {
		mapped[a.Outer.Name.Text] = true
		m.result.Attributes = append(m.result.Attributes, m.valueMapping(link.Attribute, m.template.Outputs, a))
	}
	for _, name := range sortedKeys(m.template.Outputs) {
		if d.ByName && !mapped[name] && m.outer.Attributes[name] != nil {
			m.result.Attributes = append(m.result.Attributes, sameName(name, m.template.Outputs[name]))
		}
	}
}

// sameName is how 1.0 and 1.1, which cannot write a mapping, join a parameter to the substituted node.
func sameName(name string, parameter *modelv1.Definition) *modelv1.ValueMapping {
	return &modelv1.ValueMapping{Range: parameter.Range, Outer: &modelv1.NodeValue{Name: name}, Parameter: name}
}

// namesInput reports whether what 1.x would have as a constant is, as in 2.0, an input's name.
func (m *mapper) namesInput(p *syntax.ValueMapping) bool {
	if len(p.Path) == 0 || m.template.Inputs[p.Path[0].Text] == nil {
		return false
	}
	name := p.Path[0]
	m.diagnostics.Warnf(diag.Nonstandard, name.Range, "%q is read as the name of an input, not as a constant", name.Text).
		Hintf("write [%s] for the input, or { value: %[1]s } for the constant", name.Text)
	return true
}

// requireConstant adds a constant to the filter, which is what it is for (1.3 section 3.8.8.3).
func (m *mapper) requireConstant(p *syntax.ValueMapping) {
	name := p.Outer.Name
	typed := m.scope.Assign(link.Property, m.outer.Name, m.outer.Properties, nil, []syntax.Assignment{{Name: name, Value: p.Constant}})
	if constant := typed[name.Text]; constant != nil {
		property := value.At(value.Call("get_property", value.Text("SELF"), value.Text(name.Text)), name.Range)
		m.result.Filter = link.Both(m.result.Filter, value.At(value.Call("equal", property, constant), name.Range))
	}
}

func (m *mapper) valueMapping(role link.Role, parameters map[string]*modelv1.Definition, d *syntax.ValueMapping) *modelv1.ValueMapping {
	mapping := &modelv1.ValueMapping{Range: d.Outer.Name.Range, Outer: nodeValue(d.Outer)}
	outer := m.definitionOf(role, m.outer, d.Outer).GetSchema().GetType()
	if d.Outer.All {
		outer = schema.List
	}
	var inner *modelv1.Definition
	switch len(d.Path) {
	case 0:
	case 1:
		mapping.Parameter, inner = d.Path[0].Text, m.parameter(role, parameters, d.Path[0])
	default:
		t := m.innerType(d.Path[0])
		v := innerValue(t, d.Path[1:])
		mapping.Node, mapping.Inner, inner = d.Path[0].Text, nodeValue(v), m.definitionOf(role, t, v)
	}
	from, to := outer, inner.GetSchema().GetType()
	if role == link.Attribute {
		from, to = to, from
	}
	// A value of the wider type may yet pass as the narrower one, so only unrelated types are sure to clash.
	if !m.scope.Derives(syntax.DataKind, from, to) && !m.scope.Derives(syntax.DataKind, to, from) && (from != schema.Integer || to != schema.Float) {
		m.scope.Slipf(diag.InvalidMapping, mapping.Range, "the mapping of %s %q gives a value of type %s to one of type %s", role, d.Outer.Name.Text, from, to).
			Relatedf(inner.Range, "it is mapped to this")
	}
	return mapping
}

func (m *mapper) parameter(role link.Role, parameters map[string]*modelv1.Definition, name syntax.Name) *modelv1.Definition {
	code, what := diag.UnknownInput, link.Input
	if role == link.Attribute {
		code, what = diag.UnknownOutput, link.Output
	}
	if parameters[name.Text] == nil && name.Text != "" {
		m.diagnostics.Errorf(code, name.Range, "there is no %s %q", what, name.Text).Suggest(name.Text, maps.Keys(parameters))
	}
	return parameters[name.Text]
}

// innerValue reads [name] or [capability or requirement, name].
func innerValue(t *modelv1.Type, path []syntax.Name) syntax.NodeValue {
	switch {
	case len(path) == 1:
		return syntax.NodeValue{Name: path[0]}
	case t.GetCapabilities()[path[0].Text] == nil && query.Requirement(t, path[0].Text) != nil:
		return syntax.NodeValue{Requirement: path[0], Name: path[1]}
	default:
		return syntax.NodeValue{Capability: path[0], Name: path[1]}
	}
}

func nodeValue(v syntax.NodeValue) *modelv1.NodeValue {
	return &modelv1.NodeValue{Name: v.Name.Text, Capability: v.Capability.Text, Requirement: v.Requirement.Text, Index: v.Index, All: v.All}
}

// definitionOf returns nil after an error, of which a nil type is one.
func (m *mapper) definitionOf(role link.Role, t *modelv1.Type, v syntax.NodeValue) *modelv1.Definition {
	switch {
	case v.Capability.Given():
		c := m.capabilityOf(t, v.Capability)
		t = &modelv1.Type{Name: c.GetType(), Properties: c.GetProperties(), Attributes: c.GetAttributes()}
	case v.Requirement.Given():
		t = m.relationshipType(requirementOf(t, v.Requirement, m.diagnostics.Errorf))
	}
	if t.GetName() == "" {
		return nil
	}
	code, definitions := diag.UnknownProperty, t.Properties
	if role == link.Attribute {
		code, definitions = diag.UnknownAttribute, merged(t.Properties, t.Attributes)
	}
	if definitions[v.Name.Text] == nil {
		m.diagnostics.Errorf(code, v.Name.Range, "%q has no %s %q", t.Name, role, v.Name.Text).Suggest(v.Name.Text, maps.Keys(definitions))
	}
	return definitions[v.Name.Text]
}

// mappedProperties gives the properties that 1.2's mappings assign straight to each node template.
func mappedProperties(d *syntax.Substitution) map[string][]string {
	if d == nil {
		return nil
	}
	mapped := map[string][]string{}
	for _, p := range d.Properties {
		if len(p.Path) == 2 {
			mapped[p.Path[0].Text] = append(mapped[p.Path[0].Text], p.Path[1].Text)
		}
	}
	return mapped
}
