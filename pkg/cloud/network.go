package cloud

import (
	"context"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

func (j *job) createNetwork(ctx context.Context) error {
	spec := provider.NetworkSpec{Name: j.text("network_name"), CIDR: j.prefix(j.input("cidr")), Gateway: j.address(j.input("gateway_ip"))}
	if err := j.fault(); err != nil {
		return err
	}
	network, exists, err := j.existingNetwork(ctx, j.text("network_id"), spec.Name)
	switch {
	case err != nil:
		return err
	case !exists:
		if network, err = j.provider.EnsureNetwork(ctx, j.owner("INSTANCE"), spec); err != nil {
			return err
		}
		j.sayf("created the network %s", network.ID)
	case spec.CIDR.IsValid() && spec.CIDR != network.CIDR, spec.Gateway.IsValid() && spec.Gateway != network.Gateway:
		return fault.Newf(fault.ErrInvalid, "the network %q exists with the range %s and the gateway %s, which are not the template's", network.Name, network.CIDR, network.Gateway)
	default:
		j.sayf("using the network %s, which exists and will not be deleted", network.ID)
	}
	j.outputs["network_id"], j.outputs["network_name"] = network.ID, network.Name
	j.outputs["cidr"], j.outputs["gateway_ip"] = output(network.CIDR), output(network.Gateway)
	return nil
}

// existingNetwork finds the network with an id, which must exist, or with a name, which need not.
func (j *job) existingNetwork(ctx context.Context, id, name string) (network provider.Network, exists bool, err error) {
	if id == "" && name == "" {
		return network, false, nil
	}
	networks, err := j.provider.Networks(ctx)
	networks = slices.DeleteFunc(slices.Clone(networks), func(n provider.Network) bool {
		return id != "" && n.ID != id || name != "" && n.Name != name
	})
	switch {
	case err != nil:
	case len(networks) == 1:
		return networks[0], true, nil
	case len(networks) > 1:
		err = fault.Newf(fault.ErrInvalid, "%d networks are called %q; give the node a network_id", len(networks), name)
	case id != "" && name != "":
		err = fault.Newf(fault.ErrNotFound, "the provider has no network %q that is called %q", id, name)
	case id != "":
		err = fault.Newf(fault.ErrNotFound, "the provider has no network %q", id)
	}
	return network, false, err
}

func (j *job) defaultNetwork(ctx context.Context) (provider.Network, error) {
	networks, err := j.provider.Networks(ctx)
	if err != nil {
		return provider.Network{}, err
	}
	if i := slices.IndexFunc(networks, func(n provider.Network) bool { return n.Default }); i >= 0 {
		return networks[i], nil
	}
	return provider.Network{}, fault.Newf(fault.ErrInvalid, "the provider has no default network; link each of the machine's ports to one")
}
