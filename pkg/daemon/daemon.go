// Package daemon is the main function that the services' binaries share.
package daemon

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/rpc"
)

// Main parses the flags that the caller has defined, and calls run with a
// context that ends on SIGINT or SIGTERM. It returns the exit status.
func Main(run func(ctx context.Context, log *slog.Logger) error) int {
	var level slog.Level
	flag.TextVar(&level, "log-level", slog.LevelInfo, "least severe `level` to log: debug, info, warn or error")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "unexpected argument %q\n", flag.Arg(0))
		flag.Usage()
		return 2
	}
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, log); err != nil {
		log.Error("stopped", "error", err)
		return 1
	}
	return 0
}

// Serve runs a gRPC server on a TCP address until ctx ends. It logs the address,
// which is how a caller that asked for port 0 learns the port.
func Serve(ctx context.Context, log *slog.Logger, address string, register func(*grpc.Server)) error {
	listener, err := rpc.Listen(address)
	if err != nil {
		return err
	}
	server := rpc.NewServer(log)
	register(server)
	log.Info("listening", "address", listener.Addr().String())
	return rpc.Serve(ctx, server, listener)
}
