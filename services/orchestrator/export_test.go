package orchestrator

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// ListHost puts a host in a project's inventory, as enrolling its agent would.
func (s *Service) ListHost(ctx context.Context, project, name string) error {
	return s.putHost(ctx, project, name, nil, nil)
}

// DieBeforeTelling leaves the store as a provider's owner does that dies just after
// it has changed an offer: the holder has news, and the provider is active with no lease.
func (s *Service) DieBeforeTelling(ctx context.Context, provider address.Deployment, holder string) error {
	err := s.replica.Ledger().Commit(ctx, provider.Project, func(state *inventory.State) (*inventoryv1.Change, error) {
		change := &inventoryv1.Change{}
		for _, h := range state.Snapshot().GetHolders() {
			if h.GetName() == holder {
				change.Holder = proto.CloneOf(h)
				change.Holder.News = []*inventoryv1.News{{Provider: provider.Name, Version: 1}}
			}
		}
		return change, nil
	})
	if err == nil {
		_, err = s.store.Join(ctx, provider)
	}
	return err
}

// PutPackage stores a package's definitions, as the upload of a VNF's would.
func (s *Service) PutPackage(ctx context.Context, pkg *modelv1.Package) (string, error) {
	return s.store.PutMessage(ctx, source.Definitions(pkg))
}
