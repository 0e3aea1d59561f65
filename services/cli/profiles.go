package cli

import "github.com/spf13/cobra"

// withProfilePath gives --profile-path to a command that reads a template.
func (a *app) withProfilePath(command *cobra.Command) *cobra.Command {
	command.Flags().StringArrayVar(&a.profilePath, "profile-path", nil,
		"look for profiles and missing imports under `DIR`; may be repeated")
	return command
}
