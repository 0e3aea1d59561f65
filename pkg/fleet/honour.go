package fleet

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
)

// NewToken returns a join token that admits nobody until it is honoured.
func (r *Registry) NewToken() pki.Token { return pki.NewToken(pki.JoinToken, r.config.Authority.Pin()) }

// Honour has a token admit one agent within ttl from now, unless it has admitted one. It is safe to repeat.
func (r *Registry) Honour(ctx context.Context, token pki.Token, project string, binding *Binding, ttl time.Duration) error {
	if err := checkBinding(binding); err != nil {
		return err
	}
	// A spent invitation is forgotten before its agent is.
	member, err := r.members.Get(ctx, project, binding.GetHost())
	if err != nil || token.Matches(member.GetTokenHash()) {
		return err
	}
	return r.invitations.Change(ctx, noProject, token.ID, func(earlier *fleetv1.Invitation) (*fleetv1.Invitation, error) {
		return &fleetv1.Invitation{
			Id: token.ID, TokenHash: token.Hash(), Project: project, Binding: binding,
			Expires: timestamppb.New(time.Now().Add(ttl)), Admits: 1, Admitted: earlier.GetAdmitted(),
		}, nil
	})
}

// Withdraw has a token admit nobody.
func (r *Registry) Withdraw(ctx context.Context, token pki.Token) error {
	return r.invitations.Change(ctx, noProject, token.ID, remove)
}

// Servers returns the addresses that the replicas advertise.
func (r *Registry) Servers() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.servers)
}
