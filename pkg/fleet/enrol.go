package fleet

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"errors"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
)

// applicant is a key whose holder has asked for a certificate.
type applicant struct {
	key  *ecdsa.PublicKey
	hash []byte
}

func parseApplicant(der []byte) (applicant, error) {
	if len(der) <= maxPartSize {
		if request, err := x509.ParseCertificateRequest(der); err == nil {
			if key, ok := request.PublicKey.(*ecdsa.PublicKey); ok && request.CheckSignature() == nil {
				// Encoded afresh, as it will be in the certificate.
				info, err := x509.MarshalPKIXPublicKey(key)
				return applicant{key, hashKey(info)}, err
			}
		}
	}
	return applicant{}, fault.Newf(fault.ErrInvalid, "the certificate request must be signed by its own ECDSA key")
}

// Enrol admits an agent. The same request may be repeated, even once the token is spent.
func (r *Registry) Enrol(ctx context.Context, request *agentv1.EnrolRequest) (*agentv1.EnrolResponse, error) {
	token, err := pki.ParseToken(pki.JoinToken, request.GetToken())
	if err != nil {
		return nil, err
	}
	invitation, err := r.invitations.Get(ctx, noProject, token.ID)
	if err := cmp.Or(err, checkToken(invitation, token), checkProfile(request.GetProfile())); err != nil {
		return nil, err
	}
	who, err := parseApplicant(request.GetCertificateRequest())
	if err != nil {
		return nil, err
	}
	now := timestamppb.Now()
	member := &fleetv1.Member{
		Project: invitation.GetProject(), Name: cmp.Or(invitation.GetBinding().GetHost(), request.GetName()),
		Binding: invitation.GetBinding(), Key: who.hash, TokenHash: token.Hash(), Enrolled: now, Seen: now, Profile: request.GetProfile(),
	}
	if err := cmp.Or(address.CheckAgentName(member.GetName()), checkRoom(invitation, placeOf(member))); err != nil {
		return nil, err
	}
	if err := r.admit(ctx, token, member); err != nil {
		return nil, err
	}
	if err := r.addPools(ctx, member.GetProject(), member.GetBinding().GetPools()); err != nil {
		return nil, err
	}
	certificate, err := r.certify(AgentOf(member), who)
	return &agentv1.EnrolResponse{Project: member.GetProject(), Name: member.GetName(), Binding: member.GetBinding(), Certificate: certificate}, err
}

// placeOf is what takes a place in an invitation. It has the name too, or one key could enrol under many.
func placeOf(member *fleetv1.Member) []byte {
	sum := sha256.Sum256(append([]byte(member.GetName()), member.GetKey()...))
	return sum[:keyHashSize]
}

// admit spends the token before it takes the name, so a crash in between admits nobody.
func (r *Registry) admit(ctx context.Context, token pki.Token, member *fleetv1.Member) error {
	succeed := func(holder *fleetv1.Member) (*fleetv1.Member, error) {
		switch {
		case hasHash(holder.GetRevokedKeys(), member.GetKey()):
			return nil, checkKey(holder, member.GetKey())
		case holder == nil || holder.GetRevoked() != nil:
			member.RevokedKeys = holder.GetRevokedKeys()
			return member, nil
		case bytes.Equal(holder.GetKey(), member.GetKey()) && token.Matches(holder.GetTokenHash()):
			return holder, nil
		}
		return nil, fault.Newf(fault.ErrExists, "an agent named %q is enrolled already: revoke it, or choose another name", member.GetName())
	}
	holder, err := r.members.Get(ctx, member.GetProject(), member.GetName())
	if err == nil {
		_, err = succeed(holder)
	}
	if err == nil {
		err = r.spend(ctx, token, placeOf(member))
	}
	if err != nil {
		return err
	}
	if err = r.members.Change(ctx, member.GetProject(), member.GetName(), succeed); errors.Is(err, fault.ErrExists) {
		return cmp.Or(r.refund(ctx, token, placeOf(member)), err)
	}
	return err
}

// Renew certifies an enrolled key again. A replayed request gains only a certificate for a key that its sender lacks.
func (r *Registry) Renew(ctx context.Context, request *agentv1.RenewRequest) (*agentv1.RenewResponse, error) {
	who, err := parseApplicant(request.GetCertificateRequest())
	if err == nil {
		err = r.catchUp(ctx)
	}
	agent := address.Agent{Project: request.GetProject(), Name: request.GetName()}
	if err := cmp.Or(err, checkKey(r.member(agent), who.hash)); err != nil {
		return nil, err
	}
	certificate, err := r.certify(agent, who)
	return &agentv1.RenewResponse{Certificate: certificate}, err
}

func (r *Registry) certify(agent address.Agent, who applicant) (*agentv1.Certificate, error) {
	life := r.config.CertificateLife
	chain, err := r.config.Authority.Sign(pki.Identity{Role: pki.Agent, Project: agent.Project, Name: agent.Name}, who.key, life)
	return &agentv1.Certificate{Chain: chain, Life: durationpb.New(life)}, err
}
