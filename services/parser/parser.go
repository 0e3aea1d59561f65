// Package parser serves the parser over gRPC, and in process.
package parser

import (
	"context"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/catalog"
	"github.com/tutti-tosca/tutti/pkg/diag"
	parserv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/parser/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Service implements parserv1.ParserServiceServer. It has no state.
type Service struct {
	parserv1.UnimplementedParserServiceServer
}

// New returns the service.
func New() *Service { return &Service{} }

// Parse normalizes a package's template. A faulty template is not an error: it has diagnostics.
func (*Service) Parse(_ context.Context, request *parserv1.ParseRequest) (*parserv1.ParseResponse, error) {
	if err := source.Check(request.GetPackage()); err != nil {
		return nil, err
	}
	template, diagnostics, err := catalog.Parse(request.GetPackage())
	diag.AddSourceLines(diagnostics, source.FS(request.GetPackage()))
	return &parserv1.ParseResponse{Template: template, Diagnostics: diagnostics}, err
}

// Client returns a client that calls the service in process.
func (s *Service) Client() parserv1.ParserServiceClient { return client{s} }

type client struct{ service *Service }

func (c client) Parse(ctx context.Context, request *parserv1.ParseRequest, _ ...grpc.CallOption) (*parserv1.ParseResponse, error) {
	return c.service.Parse(ctx, request)
}
