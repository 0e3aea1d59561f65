// Command tutti-orchestrator is `tutti serve` without a processor of its own.
package main

import (
	"context"
	"flag"
	"log/slog"
	"os"

	"github.com/tutti-tosca/tutti/pkg/daemon"
	"github.com/tutti-tosca/tutti/services/orchestrator"
)

func main() {
	var config orchestrator.ServerConfig
	config.DefineFlags(flag.CommandLine)
	os.Exit(daemon.Main(func(ctx context.Context, log *slog.Logger) error {
		config.Log = log
		return orchestrator.Serve(ctx, config)
	}))
}
