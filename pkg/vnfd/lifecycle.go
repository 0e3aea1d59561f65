package vnfd

import (
	"math"
	"time"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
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

// LeastGrace returns the shortest timeout that a VNF allows for a graceful termination, or else for a graceful stop.
func LeastGrace(model *modelv1.Model, operation nfvv1.Operation) time.Duration {
	part, name := "operate", "min_graceful_stop_timeout"
	if operation == nfvv1.Operation_OPERATION_TERMINATE {
		part, name = "terminate", "min_graceful_termination_timeout"
	}
	for _, n := range model.GetNodes() {
		if descends(model.GetTypes().GetNode(), n.GetType(), vnfType) {
			seconds := value.Lookup(value.Lookup(n.GetProperties()["lcm_operations_configuration"], part), name).GetScalar().GetMagnitude()
			return time.Duration(min(seconds, math.MaxInt32) * float64(time.Second))
		}
	}
	return 0
}
