package cli

import "github.com/spf13/cobra"

func (a *app) validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate PATH",
		Short: "Check a template without its inputs",
		Long:  "Check a template without its inputs. PATH is a TOSCA file, a folder or a zip CSAR.",
		Args:  operands,
		RunE: func(_ *cobra.Command, args []string) error {
			err := a.withTemplate(args[0], inputFlags{}, func(*template) error { return a.settle() })
			a.document["valid"] = err == nil
			if err == nil && !a.json {
				a.stdout.Sayf("%s is valid.", args[0])
			}
			return err
		},
	}
}
