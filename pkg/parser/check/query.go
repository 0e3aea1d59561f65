package check

import (
	"errors"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// query checks a call that reads the template or the graph.
func (c *Checker) query(s *site, v *modelv1.Value, arguments []outcome) outcome {
	name := v.GetCall().Function
	path, sound := c.path(s, v, arguments)
	if !sound {
		return outcome{}
	}
	switch name {
	case "get_input":
		return c.input(s, v, path)
	case "get_property":
		return c.walk(s, v, path, properties, c.field)
	case "get_attribute":
		return c.walk(s, v, path, attributes, c.field)
	case "available_allocation":
		return c.walk(s, v, path, properties, c.allocation)
	case "get_artifact":
		return c.walk(s, v, path, artifacts, c.artifactLocation)
	case "get_operation_output":
		return c.walk(s, v, path, interfaces, c.operationOutput)
	case "get_nodes_of_type":
		return outcome{kinds: lists}
	case "value":
		if s.tested != nil {
			return c.descend(s, v, &modelv1.Definition{Schema: s.tested}, path, false)
		}
		c.errorf(s, diag.InvalidPath, v, nil, "value means nothing outside a validation")
		return outcome{}
	}
	c.selfReads++
	switch {
	case s.self == nil || s.self.group != nil || s.self.policy != nil:
		c.errorf(s, diag.InvalidPath, v, nil, "%s means nothing outside a node or relationship", name)
	case name == "relationship_index" && !s.self.isRelationship && !s.self.isAnything():
		c.errorf(s, diag.InvalidPath, v, nil, "%s needs a relationship, but this is %s", name, s.self)
	}
	return outcome{kinds: integers}
}

// path returns a query's arguments, with a stand-in for each index that is computed.
func (c *Checker) path(s *site, v *modelv1.Value, arguments []outcome) (path []*modelv1.Value, sound bool) {
	path = slices.Clone(v.GetCall().Arguments)
	for i, a := range arguments {
		switch {
		case !a.may(singles), i == 0 && a.constant != nil && value.IsNull(a.constant):
			c.errorf(s, diag.InvalidArgument, v, path[i], "%s: argument %d must be a name or an index", v.GetCall().Function, i+1)
			return nil, false
		case a.constant != nil && !s.secret:
			path[i] = a.constant
		case a.kinds == integers && path[i].GetCall() != nil:
			path[i] = value.At(value.Int(0), path[i].Range)
		}
	}
	return path, true
}

func (c *Checker) input(s *site, v *modelv1.Value, path []*modelv1.Value) outcome {
	if s.inType || value.IsStub(path[0]) {
		return outcome{}
	}
	name := value.String(path[0])
	d := s.inputs[name]
	if d == nil {
		d = c.template.Inputs[name]
	}
	if d == nil {
		suggest(c.errorf(s, diag.UnknownInput, v, path[0], "there is no input %q", name), path[0], keysOf(s.inputs, c.template.Inputs))
		return outcome{}
	}
	return c.descend(s, v, d, path[1:], false)
}

// mapping checks where an output is stored.
func (c *Checker) mapping(s *site, mapping *modelv1.Value) {
	if path := mapping.GetList().GetItems(); len(path) > 0 && !c.faulty[mapping.Range] {
		c.walk(s, mapping, path, attributes, c.field)
	}
}

// reader says what a call gives once its path has led to a name.
type reader func(s *site, v *modelv1.Value, g *graph, m query.Match[*entity]) outcome

func (c *Checker) walk(s *site, v *modelv1.Value, path []*modelv1.Value, kind sought, read reader) outcome {
	if query.IsKeyword(path[0]) {
		c.selfReads++
		if s.self != nil && s.self.isAnything() {
			return outcome{}
		}
	}
	g := &graph{Checker: c, sought: kind, inType: s.inType}
	result, err := query.Walk(g, s.self, path)
	if err != nil && s.fallback != nil {
		if other, otherErr := query.Walk(g, s.fallback, path); otherErr == nil || errors.Is(otherErr, errUnknown) {
			result, err = other, otherErr
		}
	}
	if mistake, ok := errors.AsType[*query.Error](err); ok && !g.unsure && !value.IsStub(mistake.Argument) {
		c.reportPath(s, v, path, g, mistake)
	}
	if err != nil || g.unsure {
		return outcome{}
	}
	var found outcome
	for _, m := range result.Matches {
		if found = read(s, v, g, m); c.faulty[v.Range] {
			return outcome{}
		}
	}
	if result.All {
		return outcome{kinds: lists}
	}
	return found
}

// caller names a call, or an output's mapping, in a message.
func caller(v *modelv1.Value) string {
	if v.GetCall() == nil {
		return "the output's mapping"
	}
	return v.GetCall().Function
}

func (c *Checker) reportPath(s *site, v *modelv1.Value, path []*modelv1.Value, g *graph, mistake *query.Error) {
	if mistake.Argument == path[0] && !query.IsKeyword(path[0]) {
		finding := c.errorf(s, diag.UnknownNode, v, path[0], "there is no node template %q", value.String(path[0]))
		suggest(finding, path[0], mistake.Choices)
		return
	}
	finding := c.errorf(s, diag.InvalidPath, v, mistake.Argument, "%s: %s", caller(v), mistake.Message)
	suggest(finding, mistake.Argument, mistake.Choices)
	if at, ok := mistake.At.(*entity); ok {
		finding.Relatedf(at.typ.GetRange(), "its type %q is defined here", at.typ.GetName())
	}
	if caller(v) == "get_property" {
		g.sought = attributes
		if result, err := query.Walk(g, s.self, path); err == nil && len(result.Matches) > 0 {
			finding.Hintf("it is an attribute: read it with get_attribute")
		}
	}
}

func (c *Checker) field(s *site, v *modelv1.Value, g *graph, m query.Match[*entity]) outcome {
	_, open := g.holderAt(m.Place)
	return c.descend(s, v, g.definition(m.Place, m.Name), m.Rest, open)
}

// allocation is for a capability's amount (2.0 section 10.2.1.8).
func (c *Checker) allocation(s *site, v *modelv1.Value, g *graph, m query.Match[*entity]) outcome {
	found := c.field(s, v, g, m)
	if m.Capability == "" || !found.may(amounts) {
		c.errorf(s, diag.InvalidPath, v, nil, "available_allocation needs a capability's property that is a number or a scalar, and %q is not one", m.Name)
	}
	return found
}

// artifactLocation checks what 1.x allows after the name: a location, and whether to remove the copy.
func (c *Checker) artifactLocation(s *site, v *modelv1.Value, _ *graph, m query.Match[*entity]) outcome {
	switch {
	case len(m.Rest) > 2 || len(m.Rest) > 0 && c.isStrict(v):
		c.errorf(s, diag.InvalidArgument, v, m.Rest[len(m.Rest)-1], "get_artifact has too many arguments after the artifact's name")
	case len(m.Rest) == 2 && !value.IsStub(m.Rest[1]) && !value.IsBool(m.Rest[1]):
		c.errorf(s, diag.InvalidArgument, v, m.Rest[1], "get_artifact: the argument after the location must be true or false")
	}
	return outcome{kinds: texts}
}

// operationOutput accepts any output's name, since a script need not declare what it sets.
func (c *Checker) operationOutput(s *site, v *modelv1.Value, _ *graph, m query.Match[*entity]) outcome {
	if len(m.Rest) < 2 || value.IsStub(m.Rest[0]) {
		return outcome{}
	}
	iface := m.Entity.iface(m.Name)
	operation := iface.Operations[m.Rest[0].GetText()]
	if operation == nil && !m.Entity.isOpen() && iface.Type != "" {
		finding := c.errorf(s, diag.UnknownOperation, v, m.Rest[0], "interface %q of %s has no operation %s", m.Name, m.Entity, value.Describe(m.Rest[0]))
		suggest(finding.Relatedf(iface.Range, "it is defined here"), m.Rest[0], maps.Keys(iface.Operations))
	}
	return c.typed(operation.GetOutputs()[m.Rest[1].GetText()].GetSchema())
}

// descend follows keys into a value that d defines. If open, a subtype may have more fields.
func (c *Checker) descend(s *site, v *modelv1.Value, d *modelv1.Definition, keys []*modelv1.Value, open bool) outcome {
	of, where := d.GetSchema(), d.GetRange()
	for _, key := range keys {
		here := c.typed(of)
		fields := c.dataType(of).GetProperties()
		switch field := fields[key.GetText()]; {
		case field != nil:
			of, where = field.Schema, field.Range
		case here.kinds == 0, len(fields) > 0 && (open || value.IsStub(key)):
			return outcome{}
		case len(fields) > 0:
			finding := c.errorf(s, diag.UnknownField, v, key, "%s: %q has no field %s", caller(v), of.Type, value.Describe(key))
			suggest(finding.Relatedf(c.dataType(of).Range, "it is defined here"), key, maps.Keys(fields))
			return outcome{}
		case here.kinds == mappings, here.kinds == lists && (value.IsInt(key) || value.IsStub(key)):
			of = c.entry(of)
		case here.kinds == lists:
			c.errorf(s, diag.InvalidPath, v, key, "%s: a list's index is an integer, not %s", caller(v), value.Describe(key)).
				Relatedf(where, "the list is defined here")
			return outcome{}
		default:
			c.errorf(s, diag.InvalidPath, v, key, "%s: the path goes on, but has reached %s, which has no parts", caller(v), here).
				Relatedf(where, "it is defined here")
			return outcome{}
		}
	}
	found := c.typed(of)
	found.origin = where
	return found
}
