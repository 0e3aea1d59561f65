// Command tutti-parser runs the parser as a service of its own.
package main

import (
	"context"
	"flag"
	"log/slog"
	"os"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/daemon"
	parserv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/parser/v1"
	"github.com/tutti-tosca/tutti/services/parser"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:7441", "`address` to serve on")
	os.Exit(daemon.Main(func(ctx context.Context, log *slog.Logger) error {
		return daemon.Serve(ctx, log, *listen, func(server *grpc.Server) {
			parserv1.RegisterParserServiceServer(server, parser.New())
		})
	}))
}
