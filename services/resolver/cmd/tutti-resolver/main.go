// Command tutti-resolver runs the resolver service.
package main

import (
	"os"

	"google.golang.org/grpc"

	resolverv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolver/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/stateless"
	"github.com/tutti-tosca/tutti/services/resolver"
)

func main() {
	os.Exit(stateless.Main(stateless.Service{
		Role: pki.Resolver, Caller: pki.Processor, Listen: ":7443",
		Register: func(server *grpc.Server, _ stateless.Dial) error {
			resolverv1.RegisterResolverServiceServer(server, resolver.New())
			return nil
		},
	}))
}
