package vnfd

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Hook returns the node instance that implements an operation of the interface Vnflcm, such as "scale_start".
func Hook(model *modelv1.Model, operation string) (node string, ok bool) {
	for _, n := range model.GetNodes() {
		if n.GetInterfaces()["Vnflcm"].GetOperations()[operation].GetImplementation() != nil && descends(model.GetTypes().GetNode(), n.GetType(), vnfType) {
			return n.GetId(), true
		}
	}
	return "", false
}
