package embedded

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	parserv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/parser/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Parsed is a package that the command has parsed in order to pack it, and whose
// warnings it has. The services in its own process need not parse it again.
type Parsed struct {
	Package  *modelv1.Package
	Template *modelv1.Template
}

// forewarned is a parser that knows one answer.
type forewarned struct {
	parserv1.ParserServiceClient
	known Parsed
}

func (f forewarned) Parse(ctx context.Context, request *parserv1.ParseRequest, options ...grpc.CallOption) (*parserv1.ParseResponse, error) {
	if f.known.Template != nil && proto.Equal(source.Definitions(f.known.Package), source.Definitions(request.GetPackage())) {
		return &parserv1.ParseResponse{Template: f.known.Template}, nil
	}
	return f.ParserServiceClient.Parse(ctx, request, options...)
}
