package store

import (
	"context"
	"slices"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
)

const (
	leasePrefix  = "tutti.lease."
	activePrefix = "tutti.active."

	// LeaseTime is how long a lease lasts unless it is renewed.
	LeaseTime = 3 * time.Second
)

// Lease makes one replica the owner of a deployment.
type Lease struct {
	store    *Store
	subject  string
	sequence uint64
}

// Acquire takes a deployment's lease, or fails with ErrConflict if it is held.
func (s *Store) Acquire(ctx context.Context, name address.Deployment) (*Lease, error) {
	lease := &Lease{store: s, subject: leasePrefix + name.Tokens()}
	return lease, lease.Renew(ctx)
}

// Renew extends the lease, or fails with ErrConflict if it has been lost.
func (l *Lease) Renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, LeaseTime)
	defer cancel()
	sequence, err := l.store.publishAfter(ctx, l.subject, l.sequence, nil)
	if err == nil {
		l.sequence = sequence
	}
	return err
}

// Release gives the lease up. It never touches a later holder's.
func (l *Lease) Release(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, LeaseTime)
	defer cancel()
	return unavailable("release a lease", erase(ctx, l.store.leases, l.sequence))
}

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
