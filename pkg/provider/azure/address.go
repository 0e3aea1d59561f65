package azure

import (
	"cmp"
	"context"
	"net/netip"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/tutti-tosca/tutti/pkg/provider"
)

// networkTag holds a digest of the ID of the network that an address leads to. The ID may be too long for a tag.
const networkTag = "tutti-network"

func (a *account) EnsureAddress(ctx context.Context, owner provider.Owner, spec provider.AddressSpec) (provider.Address, error) {
	o := objectOf("address", owner)
	address, err := a.addresses.ensure(ctx, o, func() (*armnetwork.PublicIPAddress, error) {
		tags := o.tags()
		tags[networkTag] = new(digest(strings.ToLower(cmp.Or(spec.NetworkID, a.defaultNetworkID()))))
		location, err := a.location(ctx)
		return &armnetwork.PublicIPAddress{
			Location: &location, Tags: tags,
			SKU:        &armnetwork.PublicIPAddressSKU{Name: new(armnetwork.PublicIPAddressSKUNameStandard)},
			Properties: &armnetwork.PublicIPAddressPropertiesFormat{PublicIPAllocationMethod: new(armnetwork.IPAllocationMethodStatic)},
		}, err
	})
	if err != nil {
		return provider.Address{}, err
	}
	ip, err := netip.ParseAddr(value(value(address.Properties).IPAddress))
	return provider.Address{ID: value(address.ID), IP: ip}, err
}

func (a *account) DeleteAddress(ctx context.Context, owner provider.Owner) error {
	return a.addresses.delete(ctx, objectOf("address", owner))
}
