package embedded

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/address"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// OnErrands returns the deployments that are running an errand, or about to.
func (h *Host) OnErrands(ctx context.Context) ([]address.Deployment, error) {
	return h.doors.service.OnErrands(ctx)
}

// Summary describes a deployment.
func (h *Host) Summary(ctx context.Context, name address.Deployment) (*modelv1.Summary, error) {
	return h.doors.service.Summary(ctx, name)
}

// Stay lets guests in again, after the last has gone.
func (h *Host) Stay() { h.guests.stay() }
