// Package docker is the provider that stands a Docker engine on this machine in for a
// cloud. Machines are containers, and forwardings are relays. All that it knows is in
// the labels of the engine's objects.
package docker

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/docker"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// The settings.
const (
	socketSetting  = "socket"
	addressSetting = "public_address"
	portsSetting   = "public_ports"
)

// Kind describes the provider.
func Kind() provider.Kind {
	return provider.Kind{
		Name: "docker",
		Settings: []provider.Setting{
			{Name: socketSetting, Help: "the path of the engine's socket; by default that in DOCKER_HOST, or " + docker.DefaultSocket, Locates: true},
			{Name: addressSetting, Help: "the address of this machine at which ports are forwarded; by default 127.0.0.1"},
			{Name: portsSetting, Help: "declared, the default, forwards the ports that a template names; free takes any that are free"},
		},
		Open: open,
	}
}

// account is one engine, and how to use it.
type account struct {
	engine    *docker.Client
	public    netip.Addr
	freePorts bool
}

func open(settings provider.Settings) (provider.Provider, error) {
	a := &account{freePorts: settings[portsSetting] == "free"}
	var err error
	if a.public, err = netip.ParseAddr(cmp.Or(settings[addressSetting], "127.0.0.1")); err != nil {
		return nil, fault.Newf(fault.ErrInvalid, "%s must be an IP address, not %q", addressSetting, settings[addressSetting])
	}
	if ports := settings[portsSetting]; ports != "" && ports != "declared" && !a.freePorts {
		return nil, fault.Newf(fault.ErrInvalid, "%s must be declared or free, not %q", portsSetting, ports)
	}
	switch socket := settings[socketSetting]; {
	case socket == "":
		a.engine, err = docker.New()
	case strings.HasPrefix(socket, "/"):
		a.engine = docker.At(socket)
	default:
		err = fault.Newf(fault.ErrInvalid, "%s must be an absolute path, not %q", socketSetting, socket)
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

// kindLabel tells a provider's objects from each other, and from what a Docker runtime creates.
const kindLabel = "tutti.kind"

// The values of kindLabel.
const (
	kindMachine = "machine"
	kindNetwork = "network"
	// kindHosts is a deployment's default network.
	kindHosts   = "hosts"
	kindVolume  = "volume"
	kindAddress = "address"
	kindForward = "forward"
	kindRule    = "rule"
)

// object is what an owner has of one kind.
type object struct {
	kind  string
	owner provider.Owner
}

// filter finds the object.
func (o object) filter() docker.Labels {
	labels := docker.Labels{kindLabel: o.kind, docker.UIDLabel: o.owner.UID}
	if o.kind != kindHosts {
		labels[docker.NodeLabel] = o.owner.Node
	}
	return labels
}

// labels mark the object.
func (o object) labels() docker.Labels {
	labels := o.filter()
	labels[docker.DeploymentLabel] = o.owner.Deployment
	return labels
}

// name is unique by its digest. The rest is for people.
func (o object) name() string {
	node := o.filter()[docker.NodeLabel]
	digest := sha256.Sum256([]byte(o.owner.UID + "/" + node))
	return fmt.Sprintf("tutti-%s-%x", strings.TrimSuffix(o.kind+"-"+hostname(node), "-"), digest[:8])
}

const maxHostname = 63

// hostname spells a node as RFC 1123 allows. One that is too long keeps its end,
// which has its index.
func hostname(node string) string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, node)
	return strings.Trim(name[max(0, len(name)-maxHostname):], "-")
}
