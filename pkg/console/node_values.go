package console

import (
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// nodeValues has a node's own values, and then those of its capabilities.
type nodeValues struct{ Properties, Attributes []namedValue }

type namedValue struct {
	Name  string
	Value *modelv1.Value
}

// valuesOf is given what the node's properties and attributes are now. Any property can be read
// as an attribute, but is listed as one only if it has been set to something else.
func valuesOf(node *modelv1.Node, current []*modelv1.Assignment) (values nodeValues) {
	places := map[string]int{}
	addProperties := func(capability string, properties map[string]*modelv1.Value) {
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			places[qualified(capability, name)] = len(values.Properties)
			values.Properties = append(values.Properties, namedValue{qualified(capability, name), properties[name]})
		}
	}
	addProperties("", node.GetProperties())
	for _, name := range slices.Sorted(maps.Keys(node.GetCapabilities())) {
		addProperties(name, node.GetCapabilities()[name].GetProperties())
	}
	for _, assignment := range current {
		now := namedValue{qualified(assignment.GetTarget().GetCapability(), assignment.GetTarget().GetName()), assignment.GetValue()}
		switch at, isProperty := places[now.Name]; {
		case isProperty && !value.Known(values.Properties[at].Value):
			values.Properties[at] = now
		case !isProperty || !value.Equal(values.Properties[at].Value, now.Value):
			values.Attributes = append(values.Attributes, now)
		}
	}
	return values
}

func qualified(capability, name string) string {
	if capability == "" {
		return name
	}
	return capability + "." + name
}
