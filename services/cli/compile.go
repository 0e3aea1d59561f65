package cli

import (
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/export"
)

func (a *app) compileCommand() *cobra.Command {
	var inputs inputFlags
	var normalized bool
	command := &cobra.Command{
		Use:   "compile PATH",
		Short: "Print a template's instance model",
		Long:  "Print a template's instance model, as YAML or JSON: functions evaluated and requirements fulfilled.",
		RunE: func(command *cobra.Command, args []string) error {
			if normalized && inputs.given() {
				return usagef("--normalized takes no inputs: it prints the template before they are applied")
			}
			return a.withTemplate(args[0], inputs, func(t *template) error {
				if normalized {
					return a.printCompiled(t.Template)
				}
				model, diagnostics, err := t.Compile(command.Context(), t.inputs)
				if err != nil {
					return err
				}
				if err := a.report(t, diagnostics); err != nil {
					return err
				}
				return a.printCompiled(model)
			})
		},
	}
	inputs.register(command)
	command.Flags().Var(formatFlag{usual: "yaml", json: &a.json}, "format", "print YAML or JSON")
	command.Flags().BoolVar(&normalized, "normalized", false, "print the normalized template, with its functions left as stubs")
	return command
}

func (a *app) printCompiled(message proto.Message) error {
	a.printed = true
	a.showFindings()
	if a.json {
		return export.JSON(a.stdout, message, export.Options{Versioned: true, Compact: !a.stdout.Terminal()})
	}
	return export.YAML(a.stdout, message, export.Options{Versioned: true})
}
