package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// checkCall fails a function's script that gave no result. It also notes whether
// an argument has turned out to be sensitive, which makes the result so.
func (h *harvest) checkCall(given map[string]output) error {
	if !h.graph.IsCall(h.step.GetNode()) {
		return nil
	}
	if result, ok := given[topology.CallOutput]; !ok || result.value != nil && value.IsNull(result.value) {
		return fmt.Errorf("the function gave no result: its script must set the output %s", topology.CallOutput)
	}
	inputs, err := h.inputs(h.step, h.Deployment.stager(h.step))
	h.allSecret = slices.ContainsFunc(slices.Collect(maps.Values(inputs)), value.Sensitive)
	return err
}
