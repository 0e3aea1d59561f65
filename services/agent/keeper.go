package agent

import (
	"fmt"
	"os"

	"github.com/tutti-tosca/tutti/pkg/keeper"
	"github.com/tutti-tosca/tutti/pkg/relay"
	"github.com/tutti-tosca/tutti/pkg/runner/container"
)

// KeeperMain is the keeper process, or one of those that work with Docker. It
// takes the arguments that follow Config.KeeperCommand, and returns the exit status.
func KeeperMain(args []string) int {
	var err error
	switch {
	case len(args) == 1 && args[0] == container.HelperVerb:
		err = container.Helper()
	case len(args) == 1 && args[0] == container.InsideVerb:
		err = runInContainer()
	case len(args) == 1 && args[0] == relay.Verb:
		err = relay.Main()
	default:
		return keeper.Main(args)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// runInContainer runs one task as an agent would, with a keeper that stays in the
// container for as long as a script's daemon prints to it.
func runInContainer() error {
	dir, err := makeStateDir(container.StateDir)
	if err != nil {
		return err
	}
	client, _, err := openKeeper(dir, container.KeeperCommand())
	if err != nil {
		return err
	}
	defer client.Close()
	return container.Inside(runners(client))
}
