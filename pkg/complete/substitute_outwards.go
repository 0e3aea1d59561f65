package complete

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// mapOutwards gives the substituted node the values that its topology provides,
// and takes away its own operations, which the topology replaces.
func (c *completer) mapOutwards() {
	outer, mappings := c.outer, c.template.GetSubstitution()
	outer.template = messages.Shallow(outer.template)
	outer.template.Interfaces, outer.assigned = nil, outer.template
	for name, mapping := range mappings.GetCapabilities() {
		c.supplyAll(outer, name, mapping)
		instances := c.templates[mapping.GetNode()]
		if len(instances) > 0 && c.takesHostAddress(outer, name) && c.isEndpoint(instances[0], mapping.GetCapability()) {
			c.supply(outer, field{name, ipAddress, true}, mapping.GetRange(), func(s *scope) *modelv1.Value {
				return s.attribute(nil, match{Place: place{Entity: instances[0], Capability: mapping.GetCapability()}, Name: ipAddress})
			})
		}
	}
	for _, mapping := range mappings.GetRequirements() {
		for _, l := range holders(outer, &modelv1.NodeValue{Requirement: mapping.GetName(), All: true}) {
			c.supplyAll(l, "", mapping)
		}
	}
	for _, mapping := range mappings.GetAttributes() {
		c.mapAttribute(mapping)
	}
}

func (c *completer) mapAttribute(mapping *modelv1.ValueMapping) {
	of, name := mapping.GetOuter(), mapping.GetParameter()
	call := value.At(value.Call("the attribute mapping"), mapping.GetRange())
	read := func(s *scope) *modelv1.Value {
		return c.readMapped(c.templates[mapping.GetNode()], mapping.GetInner(), func(e *entity, f field) *modelv1.Value {
			return s.attribute(call, match{Place: place{Entity: e, Capability: f.capability}, Name: f.name})
		})
	}
	if name != "" {
		output := c.outputTask(name, c.template.GetOutputs()[name])
		read = func(*scope) *modelv1.Value { return c.result(output) }
	}
	for i, e := range holders(c.outer, of) {
		c.supply(e, field{of.GetCapability(), of.GetName(), true}, mapping.GetRange(), func(s *scope) *modelv1.Value {
			if of.GetAll() {
				return s.descend(call, read(s), nil, []*modelv1.Value{value.Int(int64(i))}, subject{kind: "output", name: c.scoped(name)})
			}
			return read(s)
		})
	}
}

// supplyAll gives the values that a 1.x capability or requirement mapping has in place of a target.
func (c *completer) supplyAll(e *entity, capability string, values holder[modelv1.Value]) {
	for _, attribute := range [...]bool{false, true} {
		for name, v := range pick(values, attribute) {
			c.supply(e, field{capability, name, attribute}, v.GetRange(), func(s *scope) *modelv1.Value { return c.evaluate(s, v) })
		}
	}
}

// supply makes a field of the substituted node, or of one of its links, come from
// the topology. It keeps the value that it had if the topology gives none.
func (c *completer) supply(e *entity, f field, at *modelv1.Range, read func(*scope) *modelv1.Value) {
	before := c.fieldTask(e, f)
	d := cmp.Or(e.definition(f), e.definition(field{capability: f.capability, name: f.name}))
	e.values[f] = c.compute(f.of(e), at, func() *modelv1.Value {
		switch v := read(&scope{completer: c}); {
		case v == nil || c.waiting():
			return nil
		case value.IsNull(v):
			return value.OrNull(c.result(before))
		default:
			return c.conformMapped(v, d, f.of(e), at)
		}
	})
	// Any stub will do to make readers ask the task.
	stub := value.At(value.Call("get_attribute"), at)
	if e.node != nil {
		assign(e.template, f, stub)
	} else if relationship, ok := e.assigned.(*modelv1.RelationshipTemplate); ok {
		e.assigned = assignRelationship(relationship, f, stub)
	}
}

// checkMappedCycles finds the cycles that the schedule cannot: those through an
// attribute that a filter or a count had read before it was mapped.
func (c *completer) checkMappedCycles(model *modelv1.Model) {
	if !c.substituted || c.diagnostics.Errors() > 0 {
		return
	}
	graph, open := topology.New(model), map[topology.Attribute]bool{}
	var visit func(*modelv1.Value)
	visit = func(v *modelv1.Value) {
		for r := range value.References(v) {
			a := topology.AttributeOf(r)
			switch isOpen, seen := open[a]; {
			case r.GetOperation() != "":
			case isOpen:
				c.diagnostics.Errorf(diag.EvaluationCycle, v.GetRange(), "attribute %q of %s depends on itself, by way of a substitution mapping", a.Name, a.Owner)
			case !seen:
				open[a] = true
				visit(graph.Initial(r))
				open[a] = false
			}
		}
	}
	for _, node := range model.GetNodes() {
		for _, values := range [...]map[string]*modelv1.Value{node.GetProperties(), node.GetAttributes()} {
			for _, name := range slices.Sorted(maps.Keys(values)) {
				visit(values[name])
			}
		}
	}
}
