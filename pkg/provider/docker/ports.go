package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/docker"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/relay"
)

// The engine keeps no records but its objects. So an address, and a rule, is an
// empty volume whose labels say what it is.
const (
	// networkLabel holds the name of the network that an address leads to, or "" for a machine's first.
	networkLabel = "tutti.network"
	// addressLabel holds the name of a rule's address.
	addressLabel = "tutti.address"
)

func (a *account) EnsureAddress(ctx context.Context, owner provider.Owner, spec provider.AddressSpec) (provider.Address, error) {
	o := object{kindAddress, owner}
	labels := o.labels()
	if spec.NetworkID == defaultNetwork {
		labels[networkLabel] = object{kindHosts, owner}.name()
	} else if spec.NetworkID != "" {
		network, err := a.engine.InspectNetwork(ctx, spec.NetworkID)
		if err != nil {
			return provider.Address{}, err
		}
		labels[networkLabel] = network.Name
	}
	return provider.Address{ID: o.name(), IP: a.public}, a.ensureVolume(ctx, o, labels)
}

func (a *account) DeleteAddress(ctx context.Context, owner provider.Owner) error {
	return a.removeVolumes(ctx, object{kindAddress, owner}.filter())
}

func (a *account) EnsureRule(ctx context.Context, owner provider.Owner, spec provider.RuleSpec) error {
	o := object{kindRule, owner}
	labels := o.labels()
	labels[addressLabel] = object{kindAddress, spec.Address}.name()
	labels.SetJSON(relay.RuleLabel, relay.Rule{Protocol: string(spec.Protocol), From: spec.From, To: spec.To, Sources: spec.Sources})
	return a.ensureVolume(ctx, o, labels)
}

func (a *account) DeleteRule(ctx context.Context, owner provider.Owner) error {
	return a.removeVolumes(ctx, object{kindRule, owner}.filter())
}

func (a *account) EnsureForward(ctx context.Context, owner provider.Owner, spec provider.ForwardSpec) (provider.Forward, error) {
	machine, err := a.container(ctx, spec.Machine)
	if err != nil {
		return provider.Forward{}, err
	}
	route, err := a.route(ctx, spec, machine)
	if err != nil {
		return provider.Forward{}, err
	}
	o := object{kindForward, owner}
	routes, err := relay.Container{Name: o.name(), Labels: o.labels(), Machine: machine, Socket: a.engine.Socket(), Routes: []relay.Route{route}}.Ensure(ctx, a.engine)
	if errors.Is(err, fault.ErrRefused) {
		err = fmt.Errorf("%w; choose another public_port, or an account with %s=free", err, portsSetting)
	}
	if err != nil {
		return provider.Forward{}, err
	}
	return provider.Forward{Endpoint: routes[0].Listen}, nil
}

func (a *account) route(ctx context.Context, spec provider.ForwardSpec, machine docker.Container) (relay.Route, error) {
	address, err := a.engine.InspectVolume(ctx, object{kindAddress, spec.Address}.name())
	if err != nil {
		return relay.Route{}, fmt.Errorf("the public address of %s: %w", spec.Address.Node, err)
	}
	nics := machine.NICs()
	network := cmp.Or(address.Labels[networkLabel], cmp.Or(nics...))
	if !slices.Contains(nics, network) {
		return relay.Route{}, fault.Newf(fault.ErrInvalid, "%s has no NIC on the network %s, which %s leads to", spec.Machine.Node, network, spec.Address.Node)
	}
	// By its name, the relay also finds a machine that replaces this one.
	route := relay.Route{
		Protocol: string(spec.Protocol), Listen: netip.AddrPortFrom(a.public, spec.PublicPort),
		Container: object{kindMachine, spec.Machine}.name(), Network: network, Port: spec.PrivatePort,
		Rules: docker.Labels{addressLabel: address.Name}, RulePort: spec.PublicPort,
	}
	if a.freePorts {
		route.Listen = netip.AddrPortFrom(a.public, 0)
	}
	return route, nil
}

func (a *account) DeleteForward(ctx context.Context, owner provider.Owner) error {
	return a.engine.RemoveContainers(ctx, object{kindForward, owner}.filter())
}
