package docker

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/docker"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

const (
	// draftLabel marks a network that was made only to learn a free range.
	draftLabel    = "tutti.draft"
	rangeAttempts = 20
)

func (a *account) Networks(ctx context.Context) ([]provider.Network, error) {
	all, err := a.engine.Networks(ctx, nil)
	var offered []provider.Network
	for _, network := range all {
		if network.Driver == "bridge" && network.Labels[docker.UIDLabel] == "" {
			offered = append(offered, describeNetwork(network))
		}
	}
	slices.SortFunc(offered, func(a, b provider.Network) int { return cmp.Compare(a.Name, b.Name) })
	return offered, err
}

func describeNetwork(network docker.Network) provider.Network {
	cidr, gateway := network.IPv4()
	return provider.Network{ID: network.ID, Name: network.Name, CIDR: cidr, Gateway: gateway, Default: network.Name == docker.DefaultNetwork}
}

func (a *account) EnsureNetwork(ctx context.Context, owner provider.Owner, spec provider.NetworkSpec) (provider.Network, error) {
	return a.ensureNetwork(ctx, object{kindNetwork, owner}, spec)
}

// ensureNetwork always states the range, as the engine fixes addresses only on such a
// network. Where the spec has none, a draft learns one that the engine has free.
func (a *account) ensureNetwork(ctx context.Context, o object, spec provider.NetworkSpec) (provider.Network, error) {
	switch {
	case spec.CIDR.IsValid() && !spec.CIDR.Addr().Is4():
		return provider.Network{}, fault.Newf(fault.ErrInvalid, "the Docker provider makes IPv4 networks only, not %s", spec.CIDR)
	case !spec.CIDR.IsValid() && spec.Gateway.IsValid():
		return provider.Network{}, fault.Newf(fault.ErrInvalid, "a network with the gateway %s needs a cidr", spec.Gateway)
	}
	found, err := a.engine.Networks(ctx, o.filter())
	if err == nil && len(found) > 0 {
		if found[0].Labels[draftLabel] == "" {
			return describeNetwork(found[0]), nil
		}
		err = a.removeNetworks(ctx, o.filter())
	}
	if err != nil {
		return provider.Network{}, err
	}
	if spec.CIDR.IsValid() {
		return a.createNetwork(ctx, o, spec)
	}
	for attempt := 1; ; attempt++ {
		draft, err := a.createNetwork(ctx, o, spec)
		if err == nil {
			err = a.engine.RemoveNetwork(ctx, draft.ID)
		}
		if err != nil {
			return provider.Network{}, err
		}
		// Somebody else may take the range meanwhile.
		if network, err := a.createNetwork(ctx, o, provider.NetworkSpec{Name: spec.Name, CIDR: draft.CIDR}); err == nil || attempt == rangeAttempts {
			return network, err
		}
	}
}

func (a *account) createNetwork(ctx context.Context, o object, spec provider.NetworkSpec) (provider.Network, error) {
	network := docker.Network{Name: cmp.Or(spec.Name, o.name()), Labels: o.labels()}
	if spec.CIDR.IsValid() {
		gateway := cmp.Or(spec.Gateway, spec.CIDR.Masked().Addr().Next())
		network.IPAM.Config = []docker.Subnet{{Subnet: spec.CIDR.Masked().String(), Gateway: gateway.String()}}
	} else {
		network.Labels[draftLabel] = "true"
	}
	// The engine would finish a call that was given up, perhaps after the teardown.
	id, err := a.engine.CreateNetwork(context.WithoutCancel(ctx), network)
	if err == nil {
		network, err = a.engine.InspectNetwork(ctx, id)
	}
	return describeNetwork(network), err
}

func (a *account) DeleteNetwork(ctx context.Context, owner provider.Owner) error {
	return a.removeNetworks(ctx, object{kindNetwork, owner}.filter())
}

func (a *account) removeNetworks(ctx context.Context, labels docker.Labels) error {
	found, err := a.engine.Networks(ctx, labels)
	for _, network := range found {
		err = errors.Join(err, docker.IgnoreNotFound(a.engine.RemoveNetwork(ctx, network.ID)))
	}
	return err
}
