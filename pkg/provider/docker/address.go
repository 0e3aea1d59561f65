package docker

import (
	"context"
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/docker"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// endpoint is the place on a network of the first of some NICs, if there is one. It
// must be taken before sharing is released.
func (a *account) endpoint(ctx context.Context, owner provider.Owner, network string, nics []provider.NICSpec) (place docker.Endpoint, err error) {
	if name := hostname(owner.Node); name != "" {
		place.Aliases = []string{name}
	}
	var ip netip.Addr
	if len(nics) > 0 {
		ip = nics[0].IP
	}
	if !ip.IsValid() {
		ip, err = a.freeAddress(ctx, owner, network)
	}
	if ip.IsValid() {
		place.IPAMConfig = &docker.FixedAddress{IPv4Address: ip.String()}
	}
	return place, err
}

// freeAddress chooses an address on one of the deployment's own networks, and none on
// others. Left to the engine, machines would swap addresses each time that they start.
func (a *account) freeAddress(ctx context.Context, owner provider.Owner, name string) (netip.Addr, error) {
	network, err := a.engine.InspectNetwork(ctx, name)
	if err != nil || network.Labels[docker.UIDLabel] != owner.UID {
		return netip.Addr{}, err
	}
	taken, err := a.engine.AddressesOn(ctx, name)
	if err != nil {
		return netip.Addr{}, err
	}
	cidr, gateway := network.IPv4()
	first := cidr.Masked().Addr()
	var broadcast [4]byte
	binary.BigEndian.PutUint32(broadcast[:], binary.BigEndian.Uint32(first.AsSlice())|^uint32(0)>>cidr.Bits())
	// The engine serves other containers from the bottom.
	for ip := netip.AddrFrom4(broadcast).Prev(); first.Less(ip); ip = ip.Prev() {
		if ip != gateway && !slices.Contains(taken, ip.String()) {
			return ip, nil
		}
	}
	return netip.Addr{}, fault.Newf(fault.ErrRefused, "the network %s has no free address in %s", name, cidr)
}
