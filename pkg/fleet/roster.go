package fleet

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"slices"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
)

// isolationLimit is how long a replica that cannot read the store keeps its agents.
// It would miss a revocation, and they are better off with another.
const isolationLimit = 5 * time.Second

// keyHashSize keeps the record of a token that admits thousands within one message.
const keyHashSize = 20

func hashKey(subjectPublicKeyInfo []byte) []byte {
	sum := sha256.Sum256(subjectPublicKeyInfo)
	return sum[:keyHashSize]
}

// AgentOf returns a member's identity.
func AgentOf(member *fleetv1.Member) address.Agent {
	return address.Agent{Project: member.GetProject(), Name: member.GetName()}
}

// follow keeps the roster current until ctx ends.
func (r *Registry) follow(ctx context.Context, written <-chan struct{}) {
	for reached := time.Now(); ; {
		if err := r.catchUp(ctx); err == nil {
			reached = time.Now()
		} else if ctx.Err() == nil && time.Since(reached) > isolationLimit {
			r.dismissAll(err)
		}
		select {
		case <-written:
		case <-ctx.Done():
			return
		}
	}
}

// catchUp brings into the roster all that was written before the call. Callers that wait together share one read.
func (r *Registry) catchUp(ctx context.Context) (err error) {
	asked := time.Now()
	select {
	case r.reading <- struct{}{}:
		defer func() { <-r.reading }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if r.readAt.After(asked) {
		return nil
	}
	began := time.Now()
	r.dropStaleRoster(began)
	if r.position, err = r.members.Since(ctx, r.position, r.learn); err == nil {
		r.readAt = began
	}
	return err
}

func (r *Registry) learn(member *fleetv1.Member) {
	agent := AgentOf(member)
	r.mu.Lock()
	r.roster[agent] = member
	if visit := r.visits[agent]; visit != nil {
		visit.update(member)
	}
	r.mu.Unlock()
	if member.GetRevoked() != nil {
		r.config.Revoked(r.open, agent)
	}
}

func (r *Registry) member(agent address.Agent) *fleetv1.Member {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.roster[agent]
}

// IsRevoked reports whether, as of now, a name's latest holder has been revoked.
func (r *Registry) IsRevoked(ctx context.Context, agent address.Agent) (bool, error) {
	if err := r.catchUp(ctx); err != nil {
		return false, err
	}
	return r.member(agent).GetRevoked() != nil, nil
}

// Authenticate returns the member that a verified certificate belongs to.
func (r *Registry) Authenticate(ctx context.Context, certificate *x509.Certificate) (*fleetv1.Member, error) {
	identity, err := pki.IdentityOf(certificate)
	if err != nil || identity.Role != pki.Agent {
		return nil, fault.Newf(fault.ErrForbidden, "the certificate is not an agent's")
	}
	agent, key := address.Agent{Project: identity.Project, Name: identity.Name}, hashKey(certificate.RawSubjectPublicKeyInfo)
	member := r.member(agent)
	if errors.Is(checkKey(member, key), fault.ErrForbidden) {
		// It may just have enrolled with another replica.
		if err := r.catchUp(ctx); err != nil {
			return nil, err
		}
		member = r.member(agent)
	}
	return member, checkKey(member, key)
}

// checkKey tells a key that was revoked, which is final, from one that is not known.
func checkKey(member *fleetv1.Member, key []byte) error {
	switch {
	case hasHash(member.GetRevokedKeys(), key):
		return fault.Newf(fault.ErrUnauthenticated, "the agent %q has been revoked: start it with a new join token to enrol it again", member.GetName())
	case member == nil || !bytes.Equal(member.GetKey(), key):
		return fault.Newf(fault.ErrForbidden, "the server does not know this agent: start it with a new join token to enrol it again")
	}
	return nil
}

func hasHash(hashes [][]byte, hash []byte) bool {
	return slices.ContainsFunc(hashes, func(other []byte) bool { return bytes.Equal(other, hash) })
}
