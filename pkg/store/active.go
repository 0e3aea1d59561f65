package store

import (
	"context"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/address"
)

const activePrefix = "tutti.active."

// Membership is a deployment's place in the durable set of those that have work.
type Membership struct {
	store    *Store
	sequence uint64
}

// Join puts a deployment in the active set, and replaces any earlier membership.
func (s *Store) Join(ctx context.Context, name address.Deployment) (*Membership, error) {
	sequence, err := s.publish(ctx, activePrefix+name.Tokens(), nil)
	if err != nil {
		return nil, err
	}
	return &Membership{s, sequence}, nil
}

// Leave takes the deployment out of the set, unless it has joined again since.
func (m *Membership) Leave(ctx context.Context) error {
	return unavailable("leave the active set", erase(ctx, m.store.active, m.sequence))
}

// ActiveIn lists a project's deployments that may have work.
func (s *Store) ActiveIn(ctx context.Context, project string) ([]address.Deployment, error) {
	return s.deploymentsIn(ctx, nameOf(s.active), activePrefix+address.Token(project)+".*")
}

// Orphans lists the active deployments that have no owner.
func (s *Store) Orphans(ctx context.Context) ([]address.Deployment, error) {
	active, err := s.deploymentsIn(ctx, nameOf(s.active), activePrefix+">")
	if len(active) == 0 {
		return nil, err
	}
	leased, err := s.deploymentsIn(ctx, nameOf(s.leases), leasePrefix+">")
	if err != nil {
		return nil, err
	}
	owned := make(map[address.Deployment]bool, len(leased))
	for _, name := range leased {
		owned[name] = true
	}
	return slices.DeleteFunc(active, func(name address.Deployment) bool { return owned[name] }), nil
}
