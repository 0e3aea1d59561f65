// Package resolver serves package resolve over gRPC, or in process.
package resolver

import (
	"context"

	"google.golang.org/grpc"

	resolverv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolver/v1"
	"github.com/tutti-tosca/tutti/pkg/resolve"
)

// Service implements resolverv1.ResolverServiceServer.
type Service struct {
	resolverv1.UnimplementedResolverServiceServer
}

// New returns the resolver service.
func New() *Service { return &Service{} }

// Resolve chooses a target for each requirement.
func (*Service) Resolve(ctx context.Context, request *resolverv1.ResolveRequest) (*resolverv1.ResolveResponse, error) {
	solution, err := resolve.Local{}.Resolve(ctx, request.GetProblem())
	if err != nil {
		return nil, err
	}
	return &resolverv1.ResolveResponse{Solution: solution}, nil
}

// Client returns a client that calls the service in process.
func (s *Service) Client() resolverv1.ResolverServiceClient { return client{s} }

type client struct{ service *Service }

func (c client) Resolve(ctx context.Context, request *resolverv1.ResolveRequest, _ ...grpc.CallOption) (*resolverv1.ResolveResponse, error) {
	return c.service.Resolve(ctx, request)
}
