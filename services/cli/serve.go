package cli

import (
	"flag"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/services/cli/embedded"
	"github.com/tutti-tosca/tutti/services/orchestrator"
)

func (a *app) serveCommand() *cobra.Command {
	var config orchestrator.ServerConfig
	var level slog.Level
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run a server, alone or as a replica in a cluster",
		Long: "Run a server, alone or as a replica in a cluster.\n\n" +
			"A single server keeps its data in --data, by default the folder server in TUTTI_HOME.\n" +
			"Its first start writes an admin token to admin.token there.",
		RunE: func(command *cobra.Command, _ []string) error {
			if config.DataDir == "" && config.NATSURLs == "" {
				home, err := embedded.FindHome()
				if err != nil {
					return err
				}
				config.DataDir = filepath.Join(string(home), "server")
			}
			config.Processor, config.Log = embedded.NewProcessor(), a.serverLog(level)
			if err := config.Check(); err != nil {
				return usageError{err}
			}
			ctx, stop := untilSignal(command.Context())
			defer stop()
			err := orchestrator.Serve(ctx, config)
			a.document["stopped"] = true
			return err
		},
	}
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	config.DefineFlags(flags)
	flags.TextVar(&level, "log-level", slog.LevelInfo, "log from this `LEVEL` up: debug, info, warn or error")
	command.Flags().AddGoFlagSet(flags)
	return command
}

func (a *app) serverLog(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if a.json {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
