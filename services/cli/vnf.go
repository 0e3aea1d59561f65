package cli

import (
	"github.com/spf13/cobra"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/vnfd"
)

// vnfFlags choose what a VNF package is deployed as.
type vnfFlags struct{ flavour, level string }

func (f *vnfFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&f.flavour, "flavour", "", "for a VNF package: the `ID` of the deployment flavour")
	command.Flags().StringVar(&f.level, "level", "", "for a VNF package: the `ID` of the instantiation level, if not the default one")
}

// shape is nil if the template is to be taken as it is written.
func (f *vnfFlags) shape(t *template) (*modelv1.VnfShape, error) {
	if f.flavour == "" {
		if f.level != "" {
			return nil, usagef("--level needs --flavour")
		}
		return nil, nil
	}
	descriptor, err := vnfd.Read(t.Template)
	if err != nil {
		return nil, err
	}
	flavour, err := descriptor.Flavour(f.flavour)
	if err != nil {
		return nil, err
	}
	return flavour.AtLevel(f.level)
}
