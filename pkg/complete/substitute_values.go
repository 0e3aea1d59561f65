package complete

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// mapInwards gives the topology the values and targets of the node that it stands
// in for. That changes its node templates, so it gets copies of its own.
func (c *completer) mapInwards() {
	c.template = messages.Shallow(c.template)
	c.template.Nodes = slices.Clone(c.template.GetNodes())
	c.mapRequirements()
	about := func(name string) subject { return subject{kind: "input", name: c.scoped(name)} }
	for _, mapping := range c.template.GetSubstitution().GetProperties() {
		if name := mapping.GetParameter(); name != "" {
			c.inputs[name] = c.mappedInput(mapping, c.template.GetInputs()[name], about(name))
		} else if mapping.GetNode() != "" {
			c.mapToNode(mapping)
		}
	}
	for name, d := range c.template.GetInputs() {
		if c.inputs[name] == nil {
			c.inputs[name] = c.mappedInput(nil, d, about(name))
		}
	}
}

// edit returns the topology's own copy of a node template.
func (c *completer) edit(name string) *modelv1.NodeTemplate {
	nodes := c.template.GetNodes()
	i := slices.IndexFunc(nodes, func(t *modelv1.NodeTemplate) bool { return t.GetName() == name })
	if i < 0 {
		return &modelv1.NodeTemplate{} // a node from outside has taken its place
	}
	nodes[i] = messages.Shallow(nodes[i])
	return nodes[i]
}

// mappedInput returns the task of an input, which has its default unless a mapping gives it a value.
func (c *completer) mappedInput(mapping *modelv1.ValueMapping, d *modelv1.Definition, about subject) *task {
	otherwise, at := value.OrNull(given(d)), cmp.Or(mapping.GetRange(), d.GetRange())
	return c.compute(about, at, func() *modelv1.Value {
		v := value.Null()
		if mapping != nil && d.GetValue() == nil {
			v = c.readMapped([]*entity{c.outer}, mapping.GetOuter(), c.read)
		}
		if v != nil && value.IsNull(v) {
			v = c.evaluate(&scope{completer: c}, otherwise)
		}
		switch {
		case c.waiting() || v == nil:
			return nil
		case value.IsNull(v) && d.GetRequired():
			finding := c.diagnostics.Errorf(diag.MissingInput, c.outer.template.GetRange(), "%s is required, but %s gives it no value", about, c.outer).
				Relatedf(d.GetRange(), "it is defined here")
			if mapping != nil {
				finding.Hintf("assign the property %q", mapping.GetOuter().GetName())
			}
			return nil
		case value.IsNull(v) || v == otherwise:
			return v
		}
		return c.conformMapped(v, d, about, at)
	})
}

// conformMapped checks a value that crosses from one topology to another.
func (c *completer) conformMapped(v *modelv1.Value, d *modelv1.Definition, about subject, at *modelv1.Range) *modelv1.Value {
	if d == nil {
		return v
	}
	if v.GetRange() == nil {
		v = value.At(v, at)
	}
	if d.GetSensitive() {
		c.secrets = append(c.secrets, v)
	}
	return c.converter.Conform(v, d, about.String())
}

// holders returns the entities that a mapped value belongs to: a node, or links of its.
func holders(node *entity, of *modelv1.NodeValue) []*entity {
	if of.GetRequirement() == "" {
		return []*entity{node}
	}
	links := slices.DeleteFunc(slices.Clone(node.outgoing), func(l *entity) bool {
		return l.requirement.GetName() != of.GetRequirement() || l.target == nil
	})
	if of.GetAll() {
		return links
	}
	if of.GetIndex() >= uint64(len(links)) {
		return nil
	}
	return links[of.GetIndex():][:1]
}

// readMapped reads a value of the first of some nodes. It is null if there is no such value.
func (c *completer) readMapped(nodes []*entity, of *modelv1.NodeValue, read func(*entity, field) *modelv1.Value) *modelv1.Value {
	var items []*modelv1.Value
	if len(nodes) > 0 {
		for _, e := range holders(nodes[0], of) {
			items = append(items, read(e, field{capability: of.GetCapability(), name: of.GetName()}))
		}
	}
	switch {
	case slices.Contains(items, nil):
		return nil
	case of.GetAll():
		return value.List(items...)
	case len(items) == 0:
		return value.Null()
	}
	return items[0]
}

// mapToNode gives a property straight to an inner node (1.2 section 3.8.8), by way
// of an input that no template can name.
func (c *completer) mapToNode(mapping *modelv1.ValueMapping) {
	outer, inner := mapping.GetOuter(), mapping.GetInner()
	if value.IsNull(c.outer.written(field{name: outer.GetName()})) {
		return
	}
	name := mappedPrefix + outer.GetName()
	c.inputs[name] = c.mappedInput(mapping, nil, subject{kind: "the mapping of property", name: outer.GetName(), owner: c.outer})
	read := value.At(value.Call("get_input", value.Text(name)), mapping.GetRange())
	node := c.edit(mapping.GetNode())
	if inner.GetRequirement() == "" {
		assign(node, field{capability: inner.GetCapability(), name: inner.GetName()}, read)
		return
	}
	node.Requirements = slices.Clone(node.GetRequirements())
	for i, r := range node.GetRequirements() {
		if r.GetName() == inner.GetRequirement() {
			own := messages.Shallow(r)
			own.Relationship = assignRelationship(r.GetRelationship(), field{name: inner.GetName()}, read)
			if node.Requirements[i] = own; c.handed[r] != nil {
				c.handed[own] = c.handed[r]
			}
		}
	}
}

// mappedPrefix starts the name of an input that mapToNode makes up.
const mappedPrefix = "\x00"

// set gives a field a value in copies of the maps that a template shares with others.
func set(properties, attributes *map[string]*modelv1.Value, f field, v *modelv1.Value) {
	values := properties
	if f.attribute {
		values = attributes
	}
	*values = maps.Clone(*values)
	put(values, f.name, v)
}

func assign(node *modelv1.NodeTemplate, f field, v *modelv1.Value) {
	if f.capability == "" {
		set(&node.Properties, &node.Attributes, f, v)
		return
	}
	capability := messages.Shallow(cmp.Or(node.GetCapabilities()[f.capability], &modelv1.Capability{}))
	set(&capability.Properties, &capability.Attributes, f, v)
	node.Capabilities = maps.Clone(node.GetCapabilities())
	put(&node.Capabilities, f.capability, capability)
}

func assignRelationship(shared *modelv1.RelationshipTemplate, f field, v *modelv1.Value) *modelv1.RelationshipTemplate {
	own := messages.Shallow(cmp.Or(shared, &modelv1.RelationshipTemplate{}))
	set(&own.Properties, &own.Attributes, f, v)
	return own
}
