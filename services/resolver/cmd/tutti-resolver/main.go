// Command tutti-resolver runs the resolver service.
package main

import (
	"context"
	"flag"
	"log/slog"
	"os"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/daemon"
	resolverv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolver/v1"
	"github.com/tutti-tosca/tutti/services/resolver"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:7443", "`address` to serve on")
	os.Exit(daemon.Main(func(ctx context.Context, log *slog.Logger) error {
		return daemon.Serve(ctx, log, *listen, func(server *grpc.Server) {
			resolverv1.RegisterResolverServiceServer(server, resolver.New())
		})
	}))
}
