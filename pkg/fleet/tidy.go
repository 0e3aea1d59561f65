package fleet

import (
	"context"
	"errors"
	"time"

	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
)

// revokedMemory is how long a revoked agent's row is kept. Its key is then refused as unknown.
// This outlasts the token that admitted it, with which it could repeat its enrolment.
const revokedMemory = 30 * 24 * time.Hour

// tidy removes what is of no more use at a time.
func (r *Registry) tidy(ctx context.Context, now time.Time) error {
	// A revoked key's row must not go while the token that admitted it is known.
	if err := r.forgetInvitations(ctx, now); err != nil {
		return err
	}
	return r.forgetRevoked(ctx, now)
}

func (r *Registry) forgetRevoked(ctx context.Context, now time.Time) error {
	due := func(member *fleetv1.Member) bool {
		return member.GetRevoked() != nil && now.Sub(member.GetRevoked().AsTime()) > max(revokedMemory, r.config.CertificateLife)
	}
	members, err := r.snapshot(ctx, due)
	for _, member := range members {
		failure := r.members.Change(ctx, member.GetProject(), member.GetName(), func(row *fleetv1.Member) (*fleetv1.Member, error) {
			if row != nil && !due(row) {
				return nil, errUnchanged // The name has a new holder.
			}
			return nil, nil
		})
		if failure != nil && !errors.Is(failure, errUnchanged) {
			return failure
		}
		// No replica is told of a removal, so each drops its own copy.
		r.mu.Lock()
		if due(r.roster[AgentOf(member)]) {
			delete(r.roster, AgentOf(member))
		}
		r.mu.Unlock()
	}
	return err
}

// dropStaleRoster starts afresh after so long out of touch that an agent may have been both
// revoked and forgotten unseen. The caller has filled reading.
func (r *Registry) dropStaleRoster(now time.Time) {
	// By the wall clock, which also counts the time that a machine was suspended.
	if r.readAt.IsZero() || now.Round(0).Sub(r.readAt) < revokedMemory/2 {
		return
	}
	r.position, r.readAt = 0, time.Time{}
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.roster)
}
