package explain

import (
	"github.com/tutti-tosca/tutti/pkg/address"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Where names the place that an operation runs in.
func Where(placement *modelv1.Placement) string {
	queue := address.QueueOf(placement.GetQueue())
	switch {
	case placement.GetRule() == modelv1.PlacementRule_PLACEMENT_RULE_BINDING, placement.GetRule() == modelv1.PlacementRule_PLACEMENT_RULE_CONDITION:
		return "orchestrator"
	case queue == address.Providers:
		return "provider"
	case placement.GetRule() == modelv1.PlacementRule_PLACEMENT_RULE_LATE_HOST:
		return "known at run time"
	case placement.GetContainer() != "":
		return "in " + placement.GetContainer() + " (" + queue.String() + ")"
	case queue.Host == "":
		return queue.String()
	case placement.GetCompute() == "":
		return queue.Host
	}
	return placement.GetCompute() + " (" + queue.Host + ")"
}
