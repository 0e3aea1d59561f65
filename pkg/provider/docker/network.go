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
	// defaultNetwork is the id and the name of the default one, which no network of the engine's can have. It
	// stands for a network of each deployment's own, because the engine's "bridge" cannot keep a machine's address.
	defaultNetwork = "default"
	// draftLabel marks a network that was made only to learn a free range.
	draftLabel    = "tutti.draft"
	rangeAttempts = 20
)

func isDefault(id string) bool { return id == "" || id == defaultNetwork }

func (a *account) Networks(ctx context.Context) ([]provider.Network, error) {
	all, err := a.engine.Networks(ctx, nil)
	offered := []provider.Network{{ID: defaultNetwork, Name: defaultNetwork, Default: true}}
	for _, network := range all {
		if network.Driver == "bridge" && network.Labels[docker.UIDLabel] == "" && network.Name != docker.DefaultNetwork {
			offered = append(offered, describeNetwork(network))
		}
	}
	slices.SortFunc(offered, func(a, b provider.Network) int { return cmp.Compare(a.Name, b.Name) })
	return offered, err
}

func describeNetwork(network docker.Network) provider.Network {
	cidr, gateway := network.IPv4()
	if network.Labels[kindLabel] == kindHosts {
		return provider.Network{ID: defaultNetwork, Name: defaultNetwork, CIDR: cidr, Gateway: gateway, Default: true}
	}
	return provider.Network{ID: network.ID, Name: network.Name, CIDR: cidr, Gateway: gateway}
}

func checkNetwork(spec provider.NetworkSpec) error {
	switch {
	case spec.Name == docker.DefaultNetwork:
		return fault.Newf(fault.ErrInvalid, "a machine cannot keep its address on the engine's network %s: use the one called %s", spec.Name, defaultNetwork)
	case spec.CIDR.IsValid() && !spec.CIDR.Addr().Is4():
		return fault.Newf(fault.ErrInvalid, "the Docker provider makes IPv4 networks only, not %s", spec.CIDR)
	case spec.Gateway.IsValid() && !spec.CIDR.Contains(spec.Gateway):
		return fault.Newf(fault.ErrInvalid, "a network with the gateway %s needs a cidr that holds it", spec.Gateway)
	}
	return nil
}

func (a *account) EnsureNetwork(ctx context.Context, owner provider.Owner, spec provider.NetworkSpec) (provider.Network, error) {
	if err := checkNetwork(spec); err != nil {
		return provider.Network{}, err
	}
	network, err := a.ensureNetwork(ctx, object{kindNetwork, owner}, spec)
	return describeNetwork(network), err
}

// ensureNetwork always states the range, as the engine fixes addresses only on such a
// network. Where the spec has none, a draft learns one that the engine has free.
func (a *account) ensureNetwork(ctx context.Context, o object, spec provider.NetworkSpec) (docker.Network, error) {
	found, err := a.engine.Networks(ctx, o.filter())
	if err == nil && len(found) > 0 {
		if found[0].Labels[draftLabel] == "" {
			return found[0], nil
		}
		err = a.removeNetworks(ctx, o.filter())
	}
	if err != nil {
		return docker.Network{}, err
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
			return docker.Network{}, err
		}
		// Somebody else may take the range meanwhile.
		free, _ := draft.IPv4()
		if network, err := a.createNetwork(ctx, o, provider.NetworkSpec{Name: spec.Name, CIDR: free}); err == nil || attempt == rangeAttempts {
			return network, err
		}
	}
}

func (a *account) createNetwork(ctx context.Context, o object, spec provider.NetworkSpec) (docker.Network, error) {
	network := docker.Network{Name: cmp.Or(spec.Name, o.name()), Labels: o.labels()}
	if spec.CIDR.IsValid() {
		gateway := cmp.Or(spec.Gateway, spec.CIDR.Masked().Addr().Next())
		network.IPAM.Config = []docker.Subnet{{Subnet: spec.CIDR.Masked().String(), Gateway: gateway.String()}}
	} else {
		network.Labels[draftLabel] = "true"
	}
	// The engine would finish a call that was given up, perhaps after the teardown.
	id, err := a.engine.CreateNetwork(context.WithoutCancel(ctx), network)
	if err != nil {
		return docker.Network{}, err
	}
	return a.engine.InspectNetwork(ctx, id)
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
