package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/version"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print this program's version",
		Run: func(*cobra.Command, []string) {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			a.document["version"], a.document["go"], a.document["platform"] = version.String(), runtime.Version(), platform
			a.resultf("tutti %s (%s, %s)", version.String(), runtime.Version(), platform)
		},
	}
}
