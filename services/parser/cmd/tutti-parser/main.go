// Command tutti-parser runs the parser as a service of its own.
package main

import (
	"context"
	"log/slog"
	"os"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/daemon"
	parserv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/parser/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/services/parser"
)

func main() {
	self := daemon.NewService(pki.Parser, ":7441")
	os.Exit(daemon.Main(func(ctx context.Context, log *slog.Logger) error {
		return self.Serve(ctx, log, pki.Processor, func(server *grpc.Server) {
			parserv1.RegisterParserServiceServer(server, parser.New())
		})
	}))
}
