package container

import (
	"context"
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/docker"
	"github.com/tutti-tosca/tutti/pkg/relay"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Where the agent's machine is itself a container of the engine, what the agent makes
// are its siblings. This file has them behave as if they were inside it.

// relayLabel holds the node instance whose ports a relay has.
const relayLabel = "tutti.relay"

// findMachine returns the container that this process is in, or nil if it is in none of the Docker provider's.
func findMachine(ctx context.Context, engine *docker.Client) (*docker.Container, error) {
	name, err := os.ReadFile(docker.MachineFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	machine, err := engine.InspectContainer(ctx, string(name))
	return &machine, err
}

// confine keeps a new container off the interfaces of the engine's host. The engine
// publishes only what is for a gateway of its own, and a relay has the rest.
func (j *job) confine(ctx context.Context, config *docker.ContainerConfig) error {
	if j.machine == nil {
		return nil
	}
	if config.HostConfig.NetworkMode == "host" {
		config.HostConfig.NetworkMode, config.HostConfig.PortBindings = "container:"+j.machine.ID, nil
		config.Hostname, config.ExposedPorts, config.NetworkingConfig.EndpointsConfig = "", nil, nil
	}
	gateways, err := j.gateways(ctx)
	for port, bindings := range config.HostConfig.PortBindings {
		bindings = slices.DeleteFunc(bindings, func(b docker.PortBinding) bool { return !gateways[b.HostIP] })
		if config.HostConfig.PortBindings[port] = bindings; len(bindings) == 0 {
			// With an empty list, an engine may publish on all addresses.
			delete(config.HostConfig.PortBindings, port)
		}
	}
	return err
}

func (j *job) gateways(ctx context.Context) (map[string]bool, error) {
	networks, err := j.engine.Networks(ctx, nil)
	gateways := map[string]bool{}
	for _, network := range networks {
		if _, gateway := network.IPv4(); gateway.IsValid() && network.Driver == "bridge" {
			gateways[gateway.String()] = true
		}
	}
	return gateways, err
}

// bridge lets the machine and a container reach each other: a host is on all its
// engine's networks, and containers reach its address unless they are shut in.
func (j *job) bridge(ctx context.Context, id string, networks []string) error {
	if j.machine == nil || !isBridged(networks) {
		return nil
	}
	shutIn := true
	for _, name := range networks {
		network, err := j.engine.InspectNetwork(ctx, name)
		if err == nil {
			err = j.engine.JoinNetwork(ctx, name, j.machine.ID, docker.Endpoint{})
		}
		if err != nil {
			return err
		}
		shutIn = shutIn && network.Internal
	}
	if nics := j.machine.NICs(); !shutIn && len(nics) > 0 {
		return j.engine.JoinNetwork(ctx, nics[0], id, docker.Endpoint{})
	}
	return nil
}

func isBridged(networks []string) bool { return networks[0] != "host" && networks[0] != "none" }

// relayPorts publishes a container's ports in the machine, and returns their numbers by name.
func (j *job) relayPorts(ctx context.Context, id string, networks []string) (map[string]int, error) {
	published := map[string]int{}
	if j.machine == nil || !isBridged(networks) {
		return published, nil
	}
	names, routes, err := j.routes(ctx, id, networks[0])
	if err != nil || len(routes) == 0 {
		return published, err
	}
	labels := j.labels()
	delete(labels, docker.NodeLabel) // or it would be taken for the node's container
	labels[relayLabel] = j.text("INSTANCE")
	routes, err = relay.Container{
		Name: j.name() + ".ports", Labels: labels, Machine: *j.machine, Inside: true,
		Socket: j.machine.HostConfig.MountSource(docker.DefaultSocket), Routes: routes,
	}.Ensure(ctx, j.engine)
	if err != nil {
		return nil, err
	}
	for i, route := range routes {
		published[names[i]] = int(route.Listen.Port())
	}
	return published, nil
}

// routes returns the ports that the engine does not publish, and their names.
func (j *job) routes(ctx context.Context, id, network string) (names []string, routes []relay.Route, err error) {
	gateways, err := j.gateways(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range j.input("ports").GetMap().GetEntries() {
		_, binding := portOf(entry.GetValue())
		if gateways[binding.HostIP] {
			continue
		}
		address, err := netip.ParseAddr(binding.HostIP)
		if err != nil {
			return nil, nil, err
		}
		port, _ := strconv.ParseUint(binding.HostPort, 10, 16) // none means any
		names = append(names, value.String(entry.GetKey()))
		routes = append(routes, relay.Route{
			Protocol: protocolOf(entry.GetValue()), Listen: netip.AddrPortFrom(address, uint16(port)),
			Container: id, Network: network, Port: uint16(value.Lookup(entry.GetValue(), "target").GetInteger()),
		})
	}
	return names, routes, nil
}

func (j *job) removeRelay(ctx context.Context) error {
	if j.machine == nil {
		return nil
	}
	return j.engine.RemoveContainers(ctx, docker.Labels{docker.UIDLabel: j.task.GetId().GetUid(), relayLabel: j.text("INSTANCE")})
}

// unbridge takes the machine off a network that is to go.
func (j *job) unbridge(ctx context.Context, network string) error {
	if j.machine == nil {
		return nil
	}
	return j.engine.LeaveNetwork(ctx, network, j.machine.ID)
}
