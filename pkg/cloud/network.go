package cloud

import (
	"context"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// networkSpec also returns the network that the spec stands for, if that exists.
func (j *job) networkSpec(ctx context.Context) (provider.NetworkSpec, *provider.Network, error) {
	spec := provider.NetworkSpec{Name: j.text("network_name"), CIDR: j.prefix(j.input("cidr")), Gateway: j.address(j.input("gateway_ip"))}
	if err := j.fault(); err != nil {
		return spec, nil, err
	}
	network, err := j.existingNetwork(ctx, j.text("network_id"), spec.Name)
	if network != nil && (spec.CIDR.IsValid() && spec.CIDR != network.CIDR || spec.Gateway.IsValid() && spec.Gateway != network.Gateway) {
		err = fault.Newf(fault.ErrInvalid, "the network %q exists with the range %s and the gateway %s, which are not the template's", network.Name, network.CIDR, network.Gateway)
	}
	return spec, network, err
}

func (j *job) checkNetwork(ctx context.Context, checker provider.Checker) error {
	spec, existing, err := j.networkSpec(ctx)
	switch {
	case err != nil:
		return err
	case existing != nil:
		j.describeNetwork(*existing)
		return nil
	}
	j.outputs["network_id"] = provider.Planned
	return checker.Network(ctx, spec)
}

func (j *job) createNetwork(ctx context.Context) error {
	spec, existing, err := j.networkSpec(ctx)
	switch {
	case err != nil:
		return err
	case existing != nil:
		j.sayf("using the network %s, which exists and will not be deleted", existing.ID)
		j.describeNetwork(*existing)
		return nil
	}
	network, err := j.provider.EnsureNetwork(ctx, j.own(), spec)
	if err == nil {
		j.sayf("created the network %s", network.ID)
		j.describeNetwork(network)
	}
	return err
}

func (j *job) describeNetwork(network provider.Network) {
	j.outputs["network_id"], j.outputs["network_name"] = network.ID, network.Name
	j.outputs["cidr"], j.outputs["gateway_ip"] = output(network.CIDR), output(network.Gateway)
}

// existingNetwork finds the network with an id, which must exist, or with a name, which need not.
func (j *job) existingNetwork(ctx context.Context, id, name string) (*provider.Network, error) {
	if id == "" && name == "" {
		return nil, nil
	}
	networks, err := j.provider.Networks(ctx)
	networks = slices.DeleteFunc(slices.Clone(networks), func(n provider.Network) bool {
		return id != "" && n.ID != id || name != "" && n.Name != name
	})
	switch {
	case err != nil:
	case len(networks) == 1:
		return &networks[0], nil
	case len(networks) > 1:
		err = fault.Newf(fault.ErrInvalid, "%d networks are called %q; give the node a network_id", len(networks), name)
	case id != "" && name != "":
		err = fault.Newf(fault.ErrNotFound, "the provider has no network %q that is called %q", id, name)
	case id != "":
		err = fault.Newf(fault.ErrNotFound, "the provider has no network %q", id)
	}
	return nil, err
}
