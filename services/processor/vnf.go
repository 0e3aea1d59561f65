package processor

import (
	"context"
	"fmt"

	"github.com/tutti-tosca/tutti/pkg/diag"
	parserv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/parser/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/vnfd"
)

// lower returns what the parser would have said of a VNF package, had it been written for the providers in the request's shape.
func (s *Service) lower(ctx context.Context, request *processorv1.ProcessRequest, parsed *parserv1.ParseResponse) (*parserv1.ParseResponse, error) {
	prototypes, err := s.parser.Parse(ctx, &parserv1.ParseRequest{Package: vnfd.Prototypes()})
	if err != nil {
		return nil, fmt.Errorf("parsing the providers' types: %w", err)
	}
	if prototypes.GetTemplate() == nil {
		return nil, fmt.Errorf("the parser lacks the providers' types: %v", prototypes.GetDiagnostics())
	}
	var diagnostics diag.List
	template := vnfd.Lower(request.GetPackage(), parsed.GetTemplate(), prototypes.GetTemplate(), request.GetVnf(), &diagnostics)
	found := diagnostics.All()
	diag.Withhold(found, parsed.GetTemplate().GetSecrets())
	diag.AddSourceLines(found, source.FS(request.GetPackage()))
	return &parserv1.ParseResponse{Template: template, Diagnostics: append(found, parsed.GetDiagnostics()...)}, nil
}
