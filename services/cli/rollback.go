package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
)

func (a *app) rollbackCommand() *cobra.Command {
	var flags changeFlags
	return a.changeCommand(&cobra.Command{
		Use:   "rollback NAME [REVISION]",
		Short: "Go back to the template, inputs and counts of an earlier revision",
		Long: "Go back to the template, inputs and counts of an earlier revision, by an update that makes a new one.\n" +
			"With no REVISION, it is the last one before the current whose run succeeded.",
		RunE: func(command *cobra.Command, args []string) error {
			number, err := strconv.ParseUint(optional(args, 1), 10, 32)
			if len(args) > 1 && (err != nil || number == 0) {
				return usagef("the REVISION must be a number that `tutti history` shows, and not %q", args[1])
			}
			c, err := a.changing(args[0], flags)
			if err != nil {
				return err
			}
			c.request.Kind = &changev1.ChangeRequest_Rollback{Rollback: &changev1.Rollback{Revision: uint32(number)}}
			return c.run(command)
		},
	}, &flags)
}
