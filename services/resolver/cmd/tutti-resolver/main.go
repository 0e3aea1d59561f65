// Command tutti-resolver runs the resolver service.
package main

import (
	"context"
	"log/slog"
	"os"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/daemon"
	resolverv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolver/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/services/resolver"
)

func main() {
	self := daemon.NewService(pki.Resolver, ":7443")
	os.Exit(daemon.Main(func(ctx context.Context, log *slog.Logger) error {
		return self.Serve(ctx, log, pki.Processor, func(server *grpc.Server) {
			resolverv1.RegisterResolverServiceServer(server, resolver.New())
		})
	}))
}
