package cli

import (
	"github.com/spf13/cobra"

	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
)

func (a *app) healCommand() *cobra.Command {
	var flags changeFlags
	return a.changeCommand(&cobra.Command{
		Use:   "heal NAME [NODE...]",
		Short: "Rebuild nodes, and what they host",
		Long: "Rebuild nodes and what they host, and fulfil again the requirements whose targets are gone.\n" +
			"A NODE is a node template or one instance. With none, it is the nodes whose enrolled hosts are gone.",
		RunE: func(command *cobra.Command, args []string) error {
			c, err := a.changing(args[0], flags)
			if err != nil {
				return err
			}
			c.request.Kind = &changev1.ChangeRequest_Heal{Heal: &changev1.Heal{Nodes: args[1:]}}
			return c.run(command)
		},
	}, &flags)
}
