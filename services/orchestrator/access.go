package orchestrator

import (
	"cmp"
	"context"

	"github.com/tutti-tosca/tutti/pkg/access"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
)

// accessService is the side of the service that manages tokens and reads the record.
type accessService struct {
	accessv1.UnimplementedAccessServiceServer
	service *Service
}

func (*accessService) Identify(ctx context.Context, _ *accessv1.IdentifyRequest) (*accessv1.IdentifyResponse, error) {
	caller := access.Caller(ctx)
	return &accessv1.IdentifyResponse{Token: &accessv1.Token{
		Id: caller.GetId(), Name: caller.GetName(), Role: caller.GetRole(), Project: caller.GetProject(),
	}}, nil
}

func (a *accessService) CreateToken(ctx context.Context, request *accessv1.CreateTokenRequest) (*accessv1.CreateTokenResponse, error) {
	secret := pki.NewToken(pki.APIToken, a.service.authority.Pin())
	token, err := access.Draft(access.Caller(ctx), request, secret)
	if err != nil {
		return nil, err
	}
	return &accessv1.CreateTokenResponse{Token: token, Secret: secret.Reveal()}, a.service.gate.Add(ctx, token, secret)
}

func (a *accessService) ListTokens(ctx context.Context, _ *accessv1.ListTokensRequest) (*accessv1.ListTokensResponse, error) {
	tokens, err := a.service.gate.List(ctx, access.Caller(ctx))
	return &accessv1.ListTokensResponse{Tokens: tokens}, err
}

func (a *accessService) RevokeToken(ctx context.Context, request *accessv1.RevokeTokenRequest) (*accessv1.RevokeTokenResponse, error) {
	return &accessv1.RevokeTokenResponse{}, a.service.gate.Revoke(ctx, access.Caller(ctx), request.GetId(), request.GetForce())
}

func (a *accessService) Audit(request *accessv1.AuditRequest, stream accessv1.AccessService_AuditServer) error {
	caller := access.Caller(stream.Context())
	project := cmp.Or(request.GetOnlyProject(), caller.GetProject())
	if err := access.Allow(caller, accessv1.Role_ROLE_ADMIN, project); err != nil {
		return err
	}
	return a.service.store.ReadAudit(stream.Context(), project, request.GetSince().AsTime(), func(entry *accessv1.AuditEntry) error {
		return stream.Send(&accessv1.AuditResponse{Entry: entry})
	})
}
