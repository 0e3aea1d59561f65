package fleet

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
)

const (
	// MaxTokenLife is the longest that a join token lasts.
	MaxTokenLife = 7 * 24 * time.Hour
	// MaxAdmits is the most agents that one join token admits.
	MaxAdmits = 10_000
	// invitationMemory is how long an expired token is still known, so that its bearer is told just that.
	invitationMemory = 24 * time.Hour
)

const askAgain = "make another with `tutti agent token`"

// Invite makes a join token that admits so many agents within ttl.
func (r *Registry) Invite(ctx context.Context, project string, binding *Binding, ttl time.Duration, admits uint32) (pki.Token, error) {
	err := checkBinding(binding)
	switch {
	case err != nil:
	case ttl <= 0 || ttl > MaxTokenLife:
		err = fault.Newf(fault.ErrInvalid, "a join token lasts more than no time, and at most %.0fh", MaxTokenLife.Hours())
	case admits == 0 || admits > MaxAdmits:
		err = fault.Newf(fault.ErrInvalid, "a join token admits from 1 to %d agents", MaxAdmits)
	case admits > 1 && binding.GetHost()+binding.GetRuntime() != "":
		err = fault.Newf(fault.ErrInvalid, "a host or a runtime has one agent, so its join token admits only one")
	}
	if err != nil {
		return pki.Token{}, err
	}
	token := r.NewToken()
	return token, r.invitations.Change(ctx, noProject, token.ID, func(*fleetv1.Invitation) (*fleetv1.Invitation, error) {
		return &fleetv1.Invitation{
			Id: token.ID, TokenHash: token.Hash(), Project: project, Binding: binding,
			Expires: timestamppb.New(time.Now().Add(ttl)), Admits: admits,
		}, nil
	})
}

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

func checkToken(invitation *fleetv1.Invitation, token pki.Token) error {
	if !token.Matches(invitation.GetTokenHash()) {
		return fault.Newf(fault.ErrUnauthenticated, "the join token is not known, or expired long ago: %s", askAgain)
	}
	return nil
}

// checkRoom refuses a place that an invitation has not given and no longer can.
func checkRoom(invitation *fleetv1.Invitation, place []byte) error {
	switch {
	case hasHash(invitation.GetAdmitted(), place):
	case len(invitation.GetAdmitted()) >= int(invitation.GetAdmits()):
		return fault.Newf(fault.ErrUnauthenticated, "the join token has been used: %s", askAgain)
	case time.Now().After(invitation.GetExpires().AsTime()):
		return fault.Newf(fault.ErrUnauthenticated, "the join token has expired: %s", askAgain)
	}
	return nil
}

// spend takes one of a token's places, unless that place has been taken already.
func (r *Registry) spend(ctx context.Context, token pki.Token, place []byte) error {
	return r.invitations.Change(ctx, noProject, token.ID, func(invitation *fleetv1.Invitation) (*fleetv1.Invitation, error) {
		if err := checkRoom(invitation, place); err != nil {
			return nil, err
		}
		if !hasHash(invitation.GetAdmitted(), place) {
			invitation.Admitted = append(invitation.Admitted, place)
		}
		return invitation, nil
	})
}

// refund takes back the place of an agent that got no name.
func (r *Registry) refund(ctx context.Context, token pki.Token, place []byte) error {
	return r.invitations.Change(ctx, noProject, token.ID, func(invitation *fleetv1.Invitation) (*fleetv1.Invitation, error) {
		if invitation != nil {
			invitation.Admitted = slices.DeleteFunc(invitation.Admitted, func(other []byte) bool { return bytes.Equal(other, place) })
		}
		return invitation, nil
	})
}

func (r *Registry) forgetInvitations(ctx context.Context, now time.Time) error {
	invitations, err := r.invitations.List(ctx, noProject)
	for _, invitation := range invitations {
		if now.Sub(invitation.GetExpires().AsTime()) > invitationMemory {
			err = errors.Join(err, r.invitations.Change(ctx, noProject, invitation.GetId(), remove))
		}
	}
	return err
}
