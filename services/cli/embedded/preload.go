package embedded

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/address"
)

// Preload reads a deployment ahead of the request that will want it, and
// keeps the collector from it. That request meets any error again, and reports it.
func (h *Host) Preload(ctx context.Context, name address.Deployment) {
	h.preloaded, _ = h.doors.service.Preload(ctx, name)
}
