package container

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/docker"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const (
	loopback    = "127.0.0.1"
	maxHostname = 63
)

// config describes the container that the task asks for, but for its image.
func (j *job) config(networks []string) (docker.ContainerConfig, error) {
	hostname := strings.ReplaceAll(j.text("INSTANCE"), "_", "-")
	config := docker.ContainerConfig{
		Entrypoint:   texts(j.input("entrypoint")),
		Cmd:          texts(j.input("command")),
		Hostname:     hostname[:min(len(hostname), maxHostname)],
		Labels:       j.labels(),
		ExposedPorts: map[string]struct{}{},
		HostConfig: docker.HostConfig{
			Init:         j.input("init").GetBoolean(),
			PortBindings: map[string][]docker.PortBinding{},
			Memory:       int64(j.input("mem_size").GetScalar().GetMagnitude()),
			NanoCPUs:     j.input("num_cpus").GetInteger() * 1e9,
		},
	}
	config.HostConfig.RestartPolicy.Name = j.text("restart")
	// The plan has checked these, but not what became known since.
	for _, name := range []string{"entrypoint", "command", "build_arguments"} {
		if value.Sensitive(j.input(name)) {
			return config, fmt.Errorf("its %s holds a secret, which Docker would show in clear text", name)
		}
	}
	for _, entry := range j.input("ports").GetMap().GetEntries() {
		port, binding := portOf(entry.GetValue())
		// The engine would take what it cannot parse to mean every address.
		if _, err := netip.ParseAddr(binding.HostIP); err != nil {
			return config, fmt.Errorf("port %s cannot be published on %q, which is not an IP address", value.Describe(entry.GetKey()), binding.HostIP)
		}
		config.ExposedPorts[port] = struct{}{}
		config.HostConfig.PortBindings[port] = append(config.HostConfig.PortBindings[port], binding)
	}
	for _, mount := range j.input("mounts").GetList().GetItems() {
		config.HostConfig.Mounts = append(config.HostConfig.Mounts, docker.Mount{
			Type: "volume", Source: value.Lookup(mount, "volume").GetText(), Target: value.Lookup(mount, "location").GetText(),
			ReadOnly: value.Lookup(mount, "read_only").GetBoolean(),
		})
	}
	if len(networks) > 0 {
		config.HostConfig.NetworkMode = networks[0]
		config.NetworkingConfig.EndpointsConfig = map[string]docker.Endpoint{networks[0]: j.endpoint(networks[0])}
	}
	pairs, err := runner.Environment(variables(j.input("environment"), j.input("create_inputs"))).Encode()
	for _, pair := range pairs {
		config.Env = append(config.Env, string(pair))
	}
	return config, err
}

// endpoint gives the names by which other containers on a network find this one.
func (j *job) endpoint(network string) docker.Endpoint {
	// The engine's own networks have no name service, and refuse aliases.
	if slices.Contains([]string{docker.DefaultNetwork, "host", "none"}, network) {
		return docker.Endpoint{}
	}
	return docker.Endpoint{Aliases: []string{j.text("NODE"), j.text("INSTANCE")}}
}

// portOf reads an entry of the property ports.
func portOf(v *modelv1.Value) (port string, binding docker.PortBinding) {
	binding.HostIP = cmp.Or(value.Lookup(v, "address").GetText(), loopback)
	if published := value.Lookup(v, "published"); !value.IsNull(published) {
		binding.HostPort = value.String(published)
	}
	return value.String(value.Lookup(v, "target")) + "/" + protocolOf(v), binding
}

func protocolOf(port *modelv1.Value) string {
	return cmp.Or(value.Lookup(port, "protocol").GetText(), "tcp")
}

func texts(list *modelv1.Value) (all []string) {
	for _, item := range list.GetList().GetItems() {
		all = append(all, value.String(item))
	}
	return all
}

// variables merges maps, with their values as scripts see them.
func variables(maps ...*modelv1.Value) map[string]string {
	all := map[string]string{}
	for _, m := range maps {
		for _, entry := range m.GetMap().GetEntries() {
			if !value.IsNull(entry.GetValue()) {
				all[value.String(entry.GetKey())] = value.String(entry.GetValue())
			}
		}
	}
	return all
}
