package orchestrator

import (
	"context"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
)

// putHost has an enrolled host in its project's inventory. It writes nothing if
// nothing has changed, so it suits every connection of the host's agent.
func (s *Service) putHost(ctx context.Context, project, name string, facts *modelv1.Machine, labels map[string]string) error {
	return s.replica.Ledger().Commit(ctx, project, func(state *inventory.State) (*inventoryv1.Change, error) {
		return state.PutHost(name, facts, labels), nil
	})
}

// drainHost keeps new bindings off a host, or allows them again. It ignores an unknown host.
func (s *Service) drainHost(ctx context.Context, project, name string, drained bool) error {
	return s.replica.Ledger().Commit(ctx, project, func(state *inventory.State) (*inventoryv1.Change, error) {
		return state.DrainHost(name, drained), nil
	})
}

// removeHost takes a host out of the inventory, and ignores an unknown one. One that
// deployments hold gets no new bindings, and goes with the last of them.
func (s *Service) removeHost(ctx context.Context, project, name string) error {
	return s.replica.Ledger().Commit(ctx, project, func(state *inventory.State) (*inventoryv1.Change, error) {
		return state.RemoveHost(name), nil
	})
}
