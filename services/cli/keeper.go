package cli

import (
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
