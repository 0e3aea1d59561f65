package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/services/cli/view"
)

// planChange shows what an update would change and run. The path may be empty.
func (a *app) planChange(command *cobra.Command, path string, flags *planCommandFlags) error {
	c, err := a.changing(flags.name, changeFlags{batch: flags.batch})
	if err != nil {
		return err
	}
	c.request.DryRun, c.request.Save = true, flags.out != ""
	return c.withUpdate(path, flags.out, flags.planFlags, flags.update, func() error {
		return a.withSession(command, func(ctx context.Context, s *session) error {
			response, err := c.ask(ctx, s)
			if err != nil {
				return err
			}
			if c.showDifference(response); response.GetRevision() != 0 || a.json {
				a.printPlan(response.GetPlan(), response.GetOperations())
			}
			var allow []string
			if refused := response.GetRefused(); len(refused) > 0 {
				allow = []string{"--allow-replace"}
				a.narration().Sayf("It needs --allow-replace, as it would replace or remove %s.", view.Count(len(refused), "node"))
			}
			return a.savePlan(flags, planFile{Template: path, Change: true, Sealed: response.GetSaved()},
				a.commandLine("update", flags.name, append([]string{shellWord(flags.out)}, allow...)...))
		})
	})
}
