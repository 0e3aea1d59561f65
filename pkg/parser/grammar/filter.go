package grammar

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// The steps of a path that 1.x's notation implies.
var selfStep, targetStep, capabilityStep = value.Text(query.Self), value.Text(query.Target), value.Text(query.Capability)

func (d *decoder) filter(e entry) *modelv1.Value { return d.nodeFilter(d, e) }

// simpleFilter turns a 1.x node filter into an "and" of clauses about the
// candidate (1.3 section 3.6.5). It returns nil for a filter with no clauses.
func (d *decoder) simpleFilter(e entry) *modelv1.Value {
	var own, ofCapabilities []*modelv1.Value
	d.fields(e, "a node filter",
		into("properties", &own, d.propertyFilters(selfStep, targetStep)),
		into("capabilities", &ofCapabilities, d.filterList(d.capabilityFilter)),
	)
	if len(own)+len(ofCapabilities) == 0 {
		return nil
	}
	return callAt(e.Key, "and", append(own, ofCapabilities...)...)
}

// filterList gathers the clauses of a list of filters. The standard's own examples also write a map.
func (d *decoder) filterList(decode func(entry) []*modelv1.Value) func(entry) []*modelv1.Value {
	return func(e entry) []*modelv1.Value {
		if e.Value.Kind == yamlfile.Map {
			d.slip(e.Key, "in a node filter, %q should be a list", e.Key.Text)
			return slices.Concat(mapOf(d, decode)(e)...)
		}
		return slices.Concat(sequenceOf(d, decode)(e)...)
	}
}

func (d *decoder) capabilityFilter(e entry) []*modelv1.Value {
	capability := value.At(value.Text(e.Key.Text), e.Key.Range())
	d.file.Mentions = append(d.file.Mentions, syntax.Mention{Kind: syntax.CapabilityKind, Argument: capability, OrOther: true})
	var clauses []*modelv1.Value
	d.fields(e, "a capability filter", into("properties", &clauses,
		d.propertyFilters(selfStep, targetStep, capabilityStep, capability)))
	return clauses
}

// propertyFilters reads the filters on the properties of what path leads to.
// Each is a list of clauses, one clause, or a value that the property must equal.
func (d *decoder) propertyFilters(path ...*modelv1.Value) func(entry) []*modelv1.Value {
	return d.filterList(func(e entry) []*modelv1.Value {
		property := callAt(e.Key, "get_property", append(slices.Clip(path), value.Text(e.Key.Text))...)
		n := e.Value
		switch {
		case len(n.Items) > 0 && n.Items[0].Kind == yamlfile.Map:
			return d.clauses(e, property)
		case n.Kind != yamlfile.Map || len(n.Entries) == 1 && slices.Contains(simpleFunctions(), n.Entries[0].Key.Text):
			return []*modelv1.Value{callAt(n, "equal", property, d.value(e))}
		}
		var clauses []*modelv1.Value
		for _, child := range n.Entries {
			if clause := d.clause(child, property); clause != nil {
				clauses = append(clauses, clause)
			}
		}
		return clauses
	})
}

// ownFilter reads a filter in which SELF is the node under test. The 1.x
// notation is that of a requirement's filter, whose paths start one step earlier.
func (d *decoder) ownFilter(e entry) *modelv1.Value {
	filter := d.filter(e)
	if d.version1 {
		value.Contains(filter, func(v *modelv1.Value) bool {
			if call := v.GetCall(); len(call.GetArguments()) > 2 && call.Arguments[1] == targetStep {
				call.Arguments = slices.Delete(slices.Clone(call.Arguments), 1, 2)
			}
			return false
		})
	}
	return filter
}
