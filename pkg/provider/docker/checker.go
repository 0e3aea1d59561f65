package docker

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/docker"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// leastMemory is the lowest limit that the engine sets.
const leastMemory = 6 << 20

// checker asks the engine, and pulls nothing.
type checker struct {
	cloud *account
	going []provider.Owner
	// planned are the networks that have passed, and images those that have.
	planned []provider.Network
	images  map[string]bool
}

func (a *account) Checker(going []provider.Owner) provider.Checker {
	return &checker{cloud: a, going: going, images: map[string]bool{}}
}

func (c *checker) goes(labels docker.Labels) bool {
	return slices.ContainsFunc(c.going, func(owner provider.Owner) bool {
		return labels[docker.UIDLabel] == owner.UID && labels[docker.NodeLabel] == owner.Node ||
			labels[docker.MachineLabel] == object{kindMachine, owner}.name()
	})
}

func (c *checker) Network(ctx context.Context, spec provider.NetworkSpec) error {
	if err := checkNetwork(spec); err != nil {
		return err
	}
	all, err := c.cloud.engine.Networks(ctx, nil)
	if err != nil {
		return err
	}
	others := slices.Clone(c.planned)
	for _, network := range all {
		if cidr, _ := network.IPv4(); !c.goes(network.Labels) {
			others = append(others, provider.Network{Name: network.Name, CIDR: cidr})
		}
	}
	for _, other := range others {
		switch {
		case spec.Name != "" && spec.Name == other.Name:
			return fault.Newf(fault.ErrRefused, "another network of the engine is called %s", spec.Name)
		case spec.CIDR.Overlaps(other.CIDR):
			return fault.Newf(fault.ErrInvalid, "%s overlaps %s, which another network of the engine has", spec.CIDR, other.CIDR)
		}
	}
	c.planned = append(c.planned, provider.Network{Name: spec.Name, CIDR: spec.CIDR})
	return nil
}

func (c *checker) Machine(ctx context.Context, spec provider.MachineSpec) error {
	if err := c.cloud.checkMachine(ctx, spec); err != nil {
		return err
	}
	for _, nic := range spec.NICs {
		if nic.IP.IsValid() && nic.NetworkID != provider.Planned {
			if err := c.checkFree(ctx, nic.NetworkID, nic.IP); err != nil {
				return err
			}
		}
	}
	image := imageOf(spec)
	if !c.images[image] {
		if err := c.cloud.engine.FindImage(ctx, image); err != nil {
			return err
		}
	}
	c.images[image] = true
	return nil
}

func (c *checker) checkFree(ctx context.Context, id string, ip netip.Addr) error {
	network, err := c.cloud.engine.InspectNetwork(ctx, id)
	if err != nil {
		return err
	}
	taken, err := c.cloud.engine.AddressesOn(ctx, network.Name)
	if err != nil || !slices.Contains(taken, ip.String()) {
		return err
	}
	for _, owner := range c.going {
		machine, err := c.cloud.container(ctx, owner)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		}
		place := machine.NetworkSettings.Networks[network.Name]
		if err != nil || place.IPAddress == ip.String() || place.IPAMConfig != nil && place.IPAMConfig.IPv4Address == ip.String() {
			return err
		}
	}
	return fault.Newf(fault.ErrRefused, "another container has the address %s", ip)
}

func (*checker) Volume(_ context.Context, spec provider.VolumeSpec) error { return checkVolume(spec) }

func (c *checker) ExistingVolume(ctx context.Context, id string) error {
	_, err := c.cloud.engine.InspectVolume(ctx, id)
	return err
}

// Address has nothing to find: any network can have one.
func (*checker) Address(context.Context, provider.AddressSpec) error { return nil }

func (*checker) Rule(provider.RuleSpec) error { return nil }

// checkMachine refuses what the engine could not make of a spec, but for its image.
func (a *account) checkMachine(ctx context.Context, spec provider.MachineSpec) error {
	switch {
	case cmp.Or(spec.Image, spec.Distribution) == "":
		return fault.Newf(fault.ErrInvalid, "nothing names the machine's image: give it an os distribution, or use --compute-image")
	case spec.Memory > 0 && spec.Memory < leastMemory:
		return fault.Newf(fault.ErrInvalid, "a container needs at least %d MiB of memory", leastMemory>>20)
	}
	for _, volume := range spec.Volumes {
		if volume.VolumeID == provider.Planned {
			continue
		}
		// The engine would make one that is missing, which nothing would remove.
		if _, err := a.engine.InspectVolume(ctx, volume.VolumeID); err != nil {
			return err
		}
	}
	joined := map[string]bool{}
	for _, nic := range spec.NICs {
		if nic.NetworkID == provider.Planned {
			continue
		}
		name, err := a.checkNIC(ctx, nic)
		if err != nil {
			return err
		}
		if joined[name] {
			return fault.Newf(fault.ErrInvalid, "a container cannot have two NICs on the network %s", name)
		}
		joined[name] = true
	}
	return nil
}

// checkNIC returns the name of its network.
func (a *account) checkNIC(ctx context.Context, nic provider.NICSpec) (string, error) {
	if isDefault(nic.NetworkID) {
		if nic.IP.IsValid() {
			return "", fault.Newf(fault.ErrInvalid, "the engine chooses the default network's range: for the address %s, use a network with a cidr", nic.IP)
		}
		return defaultNetwork, nil
	}
	network, err := a.engine.InspectNetwork(ctx, nic.NetworkID)
	switch {
	case err != nil:
	case network.Driver != "bridge":
		err = fault.Newf(fault.ErrInvalid, "a machine cannot join the network %s, which is no bridge", network.Name)
	case nic.IP.IsValid():
		err = describeNetwork(network).CheckIP(nic.IP)
	}
	return network.Name, err
}
