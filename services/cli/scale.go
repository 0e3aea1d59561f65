package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
)

func (a *app) scaleCommand() *cobra.Command {
	var flags changeFlags
	return a.changeCommand(&cobra.Command{
		Use:     "scale NAME NODE=COUNT...",
		Short:   "Set how many instances node templates have",
		Example: "  tutti scale shop web=5\n  tutti scale shop web 5",
		RunE: func(command *cobra.Command, args []string) error {
			counts, err := readCounts(args[1:])
			if err != nil {
				return err
			}
			c, err := a.changing(args[0], flags)
			if err != nil {
				return err
			}
			c.request.Kind = &changev1.ChangeRequest_Scale{Scale: &changev1.Scale{Counts: counts}}
			return c.run(command)
		},
	}, &flags)
}

func readCounts(args []string) (map[string]uint32, error) {
	if len(args) == 2 && !strings.Contains(args[1], "=") && !strings.Contains(args[0], "=") {
		args = []string{args[0] + "=" + args[1]}
	}
	counts := map[string]uint32{}
	for _, arg := range args {
		at := strings.LastIndex(arg, "=")
		count, err := strconv.ParseUint(arg[at+1:], 10, 32)
		if at <= 0 || err != nil {
			return nil, usagef("scale takes NODE=COUNT, with a count from 0 up, and not %q", arg)
		}
		if _, twice := counts[arg[:at]]; twice {
			return nil, usagef("%q is given two counts", arg[:at])
		}
		counts[arg[:at]] = uint32(count)
	}
	return counts, nil
}
