// Command tutti-processor runs the processor service.
package main

import (
	"flag"
	"os"

	"google.golang.org/grpc"

	parserv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/parser/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	resolverv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolver/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/stateless"
	"github.com/tutti-tosca/tutti/services/processor"
)

func main() {
	parsers := flag.String("parser", "127.0.0.1:7441", "`addresses` of the parsers, separated by commas")
	resolvers := flag.String("resolver", "127.0.0.1:7443", "`addresses` of the resolvers, separated by commas")
	os.Exit(stateless.Main(stateless.Service{
		Role: pki.Processor, Caller: pki.Orchestrator, Listen: ":7442",
		Register: func(server *grpc.Server, dial stateless.Dial) error {
			parser, err := dial(pki.Parser, *parsers)
			if err != nil {
				return err
			}
			resolver, err := dial(pki.Resolver, *resolvers)
			if err != nil {
				return err
			}
			service := processor.New(parserv1.NewParserServiceClient(parser), resolverv1.NewResolverServiceClient(resolver))
			processorv1.RegisterProcessorServiceServer(server, service)
			return nil
		},
	}))
}
