package cli

import "github.com/spf13/cobra"

func (a *app) validateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "validate PATH",
		Short: "Check a template without its inputs",
		Long:  "Check a template without its inputs. PATH is a TOSCA file, a folder or a CSAR.",
		RunE: func(_ *cobra.Command, args []string) error {
			err := a.withTemplate(args[0], inputFlags{}, func(*template) error { return a.settle() })
			a.document["valid"] = err == nil
			if err == nil {
				a.resultf("%s is valid.", args[0])
			}
			return err
		},
	}
	command.Flags().BoolVar(&a.strict, "strict", false, "make errors of warnings and of Tutti's extensions")
	command.Flags().Var(formatFlag{usual: "text", json: &a.json, github: &a.github}, "format",
		"print text, one JSON document, or annotations for GitHub Actions")
	return command
}
