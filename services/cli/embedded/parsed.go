package embedded

import (
	"context"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	parserv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/parser/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Parsed is a package that the command has parsed in order to pack it, and whose
// warnings it has. The services in its own process need not parse it again.
type Parsed struct {
	mu       sync.Mutex
	pkg      *modelv1.Package
	template *modelv1.Template
}

// Set gives a package's template. The services may be running already.
func (p *Parsed) Set(pkg *modelv1.Package, template *modelv1.Template) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pkg, p.template = source.Definitions(pkg), template
}

func (p *Parsed) templateOf(pkg *modelv1.Package) *modelv1.Template {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.template == nil || !proto.Equal(p.pkg, source.Definitions(pkg)) {
		return nil
	}
	return p.template
}

// forewarned is a parser that knows one answer.
type forewarned struct {
	parserv1.ParserServiceClient
	known *Parsed
}

func (f forewarned) Parse(ctx context.Context, request *parserv1.ParseRequest, options ...grpc.CallOption) (*parserv1.ParseResponse, error) {
	if template := f.known.templateOf(request.GetPackage()); template != nil {
		return &parserv1.ParseResponse{Template: template}, nil
	}
	return f.ParserServiceClient.Parse(ctx, request, options...)
}
