// Package processor serves package complete over gRPC, or in process.
package processor

import (
	"context"
	"fmt"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/catalog"
	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	parserv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/parser/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	resolverv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolver/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Service implements processorv1.ProcessorServiceServer.
type Service struct {
	processorv1.UnimplementedProcessorServiceServer
	parser   parserv1.ParserServiceClient
	resolver complete.Resolver
}

// New returns a processor service that relies on a parser and a resolver.
func New(parser parserv1.ParserServiceClient, resolver resolverv1.ResolverServiceClient) *Service {
	return &Service{parser: parser, resolver: resolverClient{resolver}}
}

// Process parses a package and completes it into an instance model.
func (s *Service) Process(ctx context.Context, request *processorv1.ProcessRequest) (*processorv1.ProcessResponse, error) {
	parsed, err := s.parser.Parse(ctx, &parserv1.ParseRequest{Package: request.GetPackage()})
	if err != nil {
		return nil, fmt.Errorf("parsing the package: %w", err)
	}
	if parsed.GetTemplate() == nil || request.GetTemplateOnly() {
		return &processorv1.ProcessResponse{Template: parsed.GetTemplate(), Diagnostics: parsed.GetDiagnostics()}, nil
	}
	if wanted := catalog.Wanted(parsed.GetTemplate(), request.GetPackage(), request.GetCatalog()); len(wanted) > 0 {
		return &processorv1.ProcessResponse{Wanted: wanted}, nil
	}
	if request.GetVnf() != nil {
		if parsed, err = s.lower(ctx, request, parsed); err != nil {
			return nil, err
		}
		if parsed.GetTemplate() == nil {
			return &processorv1.ProcessResponse{Diagnostics: parsed.GetDiagnostics()}, nil
		}
	}
	if request.GetNetworksUnlisted() {
		if seeks, byProvider := complete.SeeksNetworks(parsed.GetTemplate()); seeks {
			return &processorv1.ProcessResponse{SeeksNetworks: &processorv1.NetworkSearch{ByProvider: byProvider}}, nil
		}
	}
	var notes diag.List
	response, inputs := &processorv1.ProcessResponse{}, request.GetInputs()
	if request.GetKept() != nil {
		inputs = complete.KeepInputs(parsed.GetTemplate(), inputs, request.GetKept(), &notes)
		response.Inputs = inputs
	}
	model, found, err := complete.Complete(ctx, parsed.GetTemplate(), inputs, s.resolver, complete.Options{
		Sequel: request.GetSequel(), Inventory: request.GetInventory(), Existing: request.GetExisting(), NewComputes: request.GetNewComputes(),
		Counts: request.GetCounts(), OwnCounts: request.GetOwnCounts(), Standing: request.GetStanding(), Attributes: request.GetAttributes(),
	})
	if err != nil {
		return nil, err
	}
	diag.AddSourceLines(found, source.FS(request.GetPackage()))
	var diagnostics diag.List
	diagnostics.Add(parsed.GetDiagnostics()...)
	diagnostics.Add(found...)
	diagnostics.Add(notes.All()...)
	response.Model, response.Diagnostics = model, diagnostics.All()
	return response, nil
}

// CheckEntry parses a package, and says which node types it would offer in a catalog.
func (s *Service) CheckEntry(ctx context.Context, request *processorv1.CheckEntryRequest) (*processorv1.CheckEntryResponse, error) {
	pkg := request.GetPackage()
	if len(pkg.GetParts()) > 0 {
		return nil, fault.Newf(fault.ErrInvalid, "an entry of a catalog cannot have parts")
	}
	parsed, err := s.parser.Parse(ctx, &parserv1.ParseRequest{Package: pkg})
	if err != nil {
		return nil, fmt.Errorf("parsing the package: %w", err)
	}
	if parsed.GetTemplate() == nil {
		return &processorv1.CheckEntryResponse{Diagnostics: parsed.GetDiagnostics()}, nil
	}
	var diagnostics diag.List
	diagnostics.Add(parsed.GetDiagnostics()...)
	catalog.Check(parsed.GetTemplate(), pkg, &diagnostics)
	response := &processorv1.CheckEntryResponse{Diagnostics: diagnostics.All()}
	diag.Withhold(response.GetDiagnostics(), parsed.GetTemplate().GetSecrets())
	diag.AddSourceLines(response.GetDiagnostics(), source.FS(pkg))
	if diagnostics.Errors() == 0 {
		response.NodeTypes, response.Needs = catalog.Offers(parsed.GetTemplate()), catalog.Asks(parsed.GetTemplate())
	}
	return response, nil
}

// Client returns a client that calls the service in process.
func (s *Service) Client() processorv1.ProcessorServiceClient { return client{s} }

type client struct{ service *Service }

func (c client) Process(ctx context.Context, request *processorv1.ProcessRequest, _ ...grpc.CallOption) (*processorv1.ProcessResponse, error) {
	return c.service.Process(ctx, request)
}

func (c client) CheckEntry(ctx context.Context, request *processorv1.CheckEntryRequest, _ ...grpc.CallOption) (*processorv1.CheckEntryResponse, error) {
	return c.service.CheckEntry(ctx, request)
}

// resolverClient keeps gRPC out of package complete.
type resolverClient struct {
	client resolverv1.ResolverServiceClient
}

func (r resolverClient) Resolve(ctx context.Context, problem *resolutionv1.Problem) (*resolutionv1.Solution, error) {
	response, err := r.client.Resolve(ctx, &resolverv1.ResolveRequest{Problem: problem})
	return response.GetSolution(), err
}
