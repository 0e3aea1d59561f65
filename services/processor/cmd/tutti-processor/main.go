// Command tutti-processor runs the processor service.
package main

import (
	"context"
	"flag"
	"log/slog"
	"os"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/daemon"
	parserv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/parser/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	resolverv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolver/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/services/processor"
)

func main() {
	self := daemon.NewService(pki.Processor, ":7442")
	parserAddress := flag.String("parser", "127.0.0.1:7441", "`addresses` of the parsers, separated by commas")
	resolverAddress := flag.String("resolver", "127.0.0.1:7443", "`addresses` of the resolvers, separated by commas")
	os.Exit(daemon.Main(func(ctx context.Context, log *slog.Logger) error {
		parser, err := self.Dial(pki.Parser, *parserAddress)
		if err != nil {
			return err
		}
		defer parser.Close()
		resolver, err := self.Dial(pki.Resolver, *resolverAddress)
		if err != nil {
			return err
		}
		defer resolver.Close()
		service := processor.New(parserv1.NewParserServiceClient(parser), resolverv1.NewResolverServiceClient(resolver))
		return self.Serve(ctx, log, pki.Orchestrator, func(server *grpc.Server) {
			processorv1.RegisterProcessorServiceServer(server, service)
		})
	}))
}
