package normalize

import (
	"maps"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// allocation types the amounts that a requirement takes from its target (2.0 section 8.5.5).
// A target's type may be a derived one, so an unknown property is not sure to be wrong.
func (n *normalizer) allocation(r *modelv1.Requirement, assignments []syntax.Assignment) map[string]*modelv1.Value {
	if len(assignments) == 0 {
		return nil
	}
	definitions := n.allocatable(r)
	amounts := make(map[string]*modelv1.Value, len(assignments))
	for _, a := range assignments {
		name, amount := a.Name.Text, a.Value
		switch dataType := definitions[name].GetSchema().GetType(); {
		case definitions[name] == nil:
			n.diagnostics.Warnf(diag.UnknownProperty, a.Name.Range, "the capability that requirement %q asks for has no property %q to allocate", r.Name, name).
				Suggest(name, maps.Keys(definitions))
		case !n.isAmount(dataType):
			n.diagnostics.Errorf(diag.InvalidAllocation, a.Name.Range, "property %q is of type %s, and only an integer, a float or a scalar can be allocated", name, dataType).
				Relatedf(definitions[name].Range, "it is defined here")
		default:
			amount = n.scope.Conform(amount, dataType, "the allocation of "+name)
		}
		if number, _ := value.Number(amount); number < 0 || amount.GetScalar().GetMagnitude() < 0 {
			n.diagnostics.Errorf(diag.InvalidAllocation, a.Value.GetRange(), "the allocation of %s is negative", name)
		}
		amounts[name] = amount
	}
	return amounts
}

// allocatable returns the properties of the capabilities that a requirement is known to be able to end at.
func (n *normalizer) allocatable(r *modelv1.Requirement) map[string]*modelv1.Definition {
	definitions := map[string]*modelv1.Definition{}
	maps.Copy(definitions, n.scope.Type(syntax.CapabilityKind, r.CapabilityType).GetProperties())
	capabilities := n.targetType(r).GetCapabilities()
	for _, name := range sortedKeys(capabilities) {
		c := capabilities[name]
		if name == r.CapabilityName || r.CapabilityName == "" && n.scope.Derives(syntax.CapabilityKind, c.Type, r.CapabilityType) {
			maps.Copy(definitions, c.Properties)
		}
	}
	return definitions
}

func (n *normalizer) isAmount(dataType string) bool {
	return n.scope.Derives(syntax.DataKind, dataType, schema.Integer) || n.scope.Derives(syntax.DataKind, dataType, schema.Float) ||
		n.scope.Type(syntax.DataKind, dataType).GetUnits() != nil
}
