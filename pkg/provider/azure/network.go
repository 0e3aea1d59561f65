package azure

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// A network is a subnet. Those that Tutti makes join the default network's virtual network,
// as all NICs of a machine must be in one. A subnet has no tags, so the virtual network
// gets one of the subnet's name, in the same write.

const (
	// widened begins the tag of a subnet whose range Tutti added to the address space.
	widened        = "with its range; "
	smallestSubnet = 29
)

func (a *account) Networks(ctx context.Context) ([]provider.Network, error) {
	location, err := a.location(ctx)
	if err != nil {
		return nil, err
	}
	vnets, err := a.vnets.list(ctx)
	var networks []provider.Network
	for _, vnet := range vnets {
		for _, subnet := range value(vnet.Properties).Subnets {
			if sameID(vnet.Location, location) && vnet.Tags[value(subnet.Name)] == nil && len(value(subnet.Properties).Delegations) == 0 {
				networks = append(networks, a.describe(subnet))
			}
		}
	}
	return networks, err
}

// location is the region of the default network, and so of everything.
func (a *account) location(ctx context.Context) (string, error) {
	vnet, _, err := a.vnets.read(ctx, a.vnet)
	if err != nil {
		return "", err
	}
	if subnetNamed(vnet, a.subnet) == nil {
		return "", a.noDefaultNetwork()
	}
	return value(vnet.Location), nil
}

func (a *account) noDefaultNetwork() error {
	return fault.Newf(fault.ErrInvalid, "the resource group %s has no network %s/%s: create it, or correct the account", a.group, a.vnet, a.subnet)
}

func (a *account) defaultNetworkID() string {
	return a.networkID("virtualNetworks", a.vnet, "subnets", a.subnet)
}

// network reads the subnet that has an ID.
func (a *account) network(ctx context.Context, id string) (provider.Network, error) {
	if strings.HasPrefix(strings.ToLower(id), strings.ToLower(a.networkID("virtualNetworks/"))) {
		vnet, _, err := a.vnets.read(ctx, path.Base(parent(id)))
		if err != nil {
			return provider.Network{}, err
		}
		if subnet := subnetNamed(vnet, path.Base(id)); subnet != nil {
			return a.describe(subnet), nil
		}
	}
	return provider.Network{}, fault.Newf(fault.ErrInvalid, "the resource group %s has no subnet %s", a.group, id)
}

func (a *account) describe(subnet *armnetwork.Subnet) provider.Network {
	network := provider.Network{ID: value(subnet.ID), Name: value(subnet.Name), Default: sameID(subnet.ID, a.defaultNetworkID())}
	if found := ranges(subnet); len(found) > 0 {
		network.CIDR, network.Gateway = found[0], found[0].Addr().Next()
	}
	return network
}

func (a *account) EnsureNetwork(ctx context.Context, owner provider.Owner, spec provider.NetworkSpec) (provider.Network, error) {
	o := objectOf("network", owner)
	err := a.vnets.rewrite(ctx, a.vnet, func(vnet *armnetwork.VirtualNetwork, _ envelope) (*armnetwork.VirtualNetwork, error) {
		switch {
		case subnetNamed(vnet, a.subnet) == nil:
			return nil, a.noDefaultNetwork()
		case subnetNamed(vnet, o.name) == nil:
			return vnet, addSubnet(vnet, o, spec)
		case vnet.Tags[o.name] == nil:
			return nil, o.taken()
		}
		return vnet, nil
	})
	if err != nil {
		return provider.Network{}, err
	}
	network, err := a.network(ctx, a.networkID("virtualNetworks", a.vnet, "subnets", o.name))
	network.Name = cmp.Or(spec.Name, network.Name)
	return network, err
}

func addSubnet(vnet *armnetwork.VirtualNetwork, o object, spec provider.NetworkSpec) error {
	p := vnet.Properties
	if p.AddressSpace == nil {
		p.AddressSpace = &armnetwork.AddressSpace{}
	}
	space, cidr := prefixes(p.AddressSpace.AddressPrefixes), spec.CIDR.Masked()
	if !cidr.IsValid() && spec.Gateway.IsValid() {
		cidr = netip.PrefixFrom(spec.Gateway, 24).Masked()
	} else if !cidr.IsValid() {
		cidr = freeRange(space, ranges(p.Subnets...))
	}
	switch {
	case !cidr.IsValid():
		return fault.Newf(fault.ErrRefused, "the virtual network %s has no free /24: give the network a cidr", value(vnet.Name))
	case !cidr.Addr().Is4():
		return fault.Newf(fault.ErrInvalid, "%s: Tutti makes only IPv4 networks on Azure", cidr)
	case cidr.Bits() > smallestSubnet:
		return fault.Newf(fault.ErrInvalid, "%s is too small: Azure's smallest subnet is a /%d", cidr, smallestSubnet)
	case slices.ContainsFunc(ranges(p.Subnets...), cidr.Overlaps):
		return fault.Newf(fault.ErrInvalid, "%s overlaps another subnet of the virtual network %s", cidr, value(vnet.Name))
	case slices.ContainsFunc(space, func(part netip.Prefix) bool { return part.Overlaps(cidr) && part.Bits() > cidr.Bits() }):
		return fault.Newf(fault.ErrInvalid, "%s is partly inside the address space of the virtual network %s, and partly outside", cidr, value(vnet.Name))
	case spec.Gateway.IsValid() && spec.Gateway != cidr.Addr().Next():
		return fault.Newf(fault.ErrInvalid, "on Azure the gateway of %s is always %s, and cannot be %s", cidr, cidr.Addr().Next(), spec.Gateway)
	}
	note := fmt.Sprintf("%.200s", o.owner.Project+"/"+o.owner.Deployment+"/"+o.owner.Node)
	if !slices.ContainsFunc(space, cidr.Overlaps) {
		p.AddressSpace.AddressPrefixes = append(p.AddressSpace.AddressPrefixes, new(cidr.String()))
		note = widened + note
	}
	if vnet.Tags == nil {
		vnet.Tags = map[string]*string{}
	}
	vnet.Tags[o.name] = &note
	p.Subnets = append(p.Subnets, &armnetwork.Subnet{Name: &o.name, Properties: &armnetwork.SubnetPropertiesFormat{
		AddressPrefix: new(cidr.String()),
		// New subnets are otherwise private, and a machine's agent could not call.
		DefaultOutboundAccess: new(true),
	}})
	return nil
}

// freeRange is the last /24 of the address space that is not in use, as people and
// templates that choose for themselves count up from the first.
func freeRange(space, used []netip.Prefix) netip.Prefix {
	for _, outer := range space {
		if outer.Bits() > 24 {
			continue
		}
		first := binary.BigEndian.Uint32(outer.Addr().AsSlice())
		for n := uint32(1) << (24 - outer.Bits()); n > 0; n-- {
			start, _ := netip.AddrFromSlice(binary.BigEndian.AppendUint32(nil, first+(n-1)<<8))
			if candidate := netip.PrefixFrom(start, 24); !slices.ContainsFunc(used, candidate.Overlaps) {
				return candidate
			}
		}
	}
	return netip.Prefix{}
}

func (a *account) DeleteNetwork(ctx context.Context, owner provider.Owner) error {
	return a.vnets.rewrite(ctx, a.vnet, func(vnet *armnetwork.VirtualNetwork, _ envelope) (*armnetwork.VirtualNetwork, error) {
		removeSubnet(vnet, objectOf("network", owner).name)
		return vnet, nil
	})
}

// removeSubnet undoes addSubnet.
func removeSubnet(vnet *armnetwork.VirtualNetwork, name string) {
	note := value(vnet).Tags[name]
	if note == nil {
		return
	}
	delete(vnet.Tags, name)
	subnet, p := subnetNamed(vnet, name), vnet.Properties
	if subnet == nil {
		return
	}
	p.Subnets = slices.DeleteFunc(p.Subnets, func(s *armnetwork.Subnet) bool { return s == subnet })
	if strings.HasPrefix(*note, widened) {
		p.AddressSpace.AddressPrefixes = slices.DeleteFunc(p.AddressSpace.AddressPrefixes, func(prefix *string) bool {
			return slices.Equal(prefixes([]*string{prefix}), ranges(subnet))
		})
	}
}

func subnetNamed(vnet *armnetwork.VirtualNetwork, name string) *armnetwork.Subnet {
	for _, subnet := range value(value(vnet).Properties).Subnets {
		if sameID(subnet.Name, name) {
			return subnet
		}
	}
	return nil
}

func ranges(subnets ...*armnetwork.Subnet) (found []netip.Prefix) {
	for _, subnet := range subnets {
		p := value(subnet.Properties)
		found = append(found, prefixes(append([]*string{p.AddressPrefix}, p.AddressPrefixes...))...)
	}
	return found
}

// prefixes are those of the texts that are IPv4 ranges.
func prefixes(texts []*string) (found []netip.Prefix) {
	for _, text := range texts {
		if prefix, err := netip.ParsePrefix(value(text)); err == nil && prefix.Addr().Is4() {
			found = append(found, prefix)
		}
	}
	return found
}
