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
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/services/processor"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:7442", "`address` to serve on")
	parserAddress := flag.String("parser", "127.0.0.1:7441", "`address` of the parser")
	resolverAddress := flag.String("resolver", "127.0.0.1:7443", "`address` of the resolver")
	os.Exit(daemon.Main(func(ctx context.Context, log *slog.Logger) error {
		parser, err := rpc.Dial(*parserAddress)
		if err != nil {
			return err
		}
		defer parser.Close()
		resolver, err := rpc.Dial(*resolverAddress)
		if err != nil {
			return err
		}
		defer resolver.Close()
		service := processor.New(parserv1.NewParserServiceClient(parser), resolverv1.NewResolverServiceClient(resolver))
		return daemon.Serve(ctx, log, *listen, func(server *grpc.Server) {
			processorv1.RegisterProcessorServiceServer(server, service)
		})
	}))
}
