package cli

import (
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/services/agent"
	"github.com/tutti-tosca/tutti/services/cli/embedded"
)

// keeperCommand is how the embedded agent starts the process that runs scripts.
func keeperCommand() *cobra.Command {
	return &cobra.Command{
		Use:                embedded.KeeperCommand,
		Hidden:             true,
		DisableFlagParsing: true,
		RunE:               func(_ *cobra.Command, args []string) error { return exitStatus(agent.KeeperMain(args)) },
	}
}

// hostAgentCommand is what runs in a container that backs a Compute node.
func hostAgentCommand() *cobra.Command {
	return &cobra.Command{
		Use:    embedded.AgentCommand + " HOST",
		Hidden: true,
		RunE: func(command *cobra.Command, args []string) error {
			return embedded.RunAgent(command.Context(), args[0], slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil)))
		},
	}
}
