package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// computeFlags say what backs Compute nodes.
type computeFlags struct {
	provider, image string
	hosts           []string
}

func (f *computeFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.provider, "compute", "", "back Compute nodes with this `PROVIDER`: local is the machine of the local agent, docker a container for each, inventory an enrolled host that fits, and any other name is an account of 'tutti provider list'")
	flags.StringVar(&f.image, "compute-image", "", "with --compute docker, the `IMAGE` of the nodes that have no image artifact")
	flags.StringArrayVar(&f.hosts, "host", nil, "back a Compute node with an enrolled host, as `NODE=HOST`; may be repeated")
}

func (f *computeFlags) given() bool { return f.provider != "" || f.image != "" || len(f.hosts) > 0 }

func (f *computeFlags) options(server string) (*modelv1.PlanOptions, error) {
	if f.image != "" && slices.Contains([]string{"", plan.ComputeLocal, plan.ComputeInventory}, f.provider) {
		return nil, usagef("--compute-image needs --compute docker, or another provider")
	}
	hosts := map[string]string{}
	for _, pair := range f.hosts {
		node, host, _ := strings.Cut(pair, "=")
		if node == "" || host == "" {
			return nil, usagef("--host must be NODE=HOST, not %q", pair)
		}
		if hosts[node] != "" {
			return nil, usagef("--host names %q twice", node)
		}
		hosts[node] = host
	}
	return &modelv1.PlanOptions{Compute: f.provider, ComputeImage: f.image, Hosts: hosts, Embedded: server == ""}, nil
}
