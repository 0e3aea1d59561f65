package docker

import "encoding/json"

// A machine is a container that backs a Compute node. The Docker provider makes it,
// and the agent in it may make containers beside it. This is what the two agree on.
const (
	// MachineProgram is where a machine has Tutti's static program.
	MachineProgram = "/.tutti/tutti"
	// MachineFile holds a machine's name, if it has the engine's socket.
	MachineFile = "/.tutti/machine"
	// MachineLabel holds a machine's name, on what goes when the machine does.
	MachineLabel = "tutti.machine"
	// NICsLabel holds the names of a machine's networks, as a list in JSON.
	NICsLabel = "tutti.nics"
)

// NICs returns the names of the networks that a machine was made with, in order.
func (c Container) NICs() (networks []string) {
	_ = json.Unmarshal([]byte(c.Config.Labels[NICsLabel]), &networks) // what is no machine has none
	return networks
}

// SetJSON gives a label a value that is made of texts, numbers and addresses.
func (l Labels) SetJSON(name string, v any) { l[name] = jsonText(v) }
