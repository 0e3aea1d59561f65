package cli

import (
	"strings"

	"github.com/spf13/cobra"

	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
)

// bindingFlags say what an agent is to serve.
type bindingFlags struct {
	binding fleetv1.Binding
	labels  []string
}

func (f *bindingFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.binding.Host, "host", "", "the agent runs the operations of the host `NAME`, and has that name")
	flags.StringArrayVar(&f.binding.Pools, "pool", nil, "the agent runs the operations of the pool `NAME`, such as orchestrator; may be repeated")
	flags.StringVar(&f.binding.Runtime, "runtime", "", "the agent serves its Docker engine as the runtime `NAME`, such as local")
	flags.StringArrayVar(&f.labels, "label", nil, "give the host the label `KEY=VALUE` in the inventory; may be repeated")
}

// parse completes the binding.
func (f *bindingFlags) parse() error {
	f.binding.Labels = map[string]string{}
	for _, pair := range f.labels {
		key, text, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return usagef("--label takes KEY=VALUE, not %q", pair)
		}
		if _, again := f.binding.GetLabels()[key]; again {
			return usagef("the label %q is given twice", key)
		}
		f.binding.Labels[key] = text
	}
	return nil
}

// parseServing also refuses a binding to nothing.
func (f *bindingFlags) parseServing() error {
	if f.binding.GetHost()+f.binding.GetRuntime() == "" && len(f.binding.GetPools()) == 0 {
		return usagef("say what the agent is to serve: --host, --pool or --runtime")
	}
	return f.parse()
}
