package azure

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"path"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// nic is a machine's NIC at an index, and that NIC's security group.
func (o object) nic(index int) object {
	o.name += "-nic" + strconv.Itoa(index)
	return o
}

// subnetsFor returns the ID of each NIC's.
func (a *account) subnetsFor(ctx context.Context, nics []provider.NICSpec) (subnets []string, err error) {
	for _, nic := range nics {
		// One that is planned will be beside the default one.
		network := provider.Network{ID: a.networkID("virtualNetworks", a.vnet, "subnets", provider.Planned)}
		if nic.NetworkID != provider.Planned {
			network, err = a.network(ctx, cmp.Or(nic.NetworkID, a.defaultNetworkID()))
		}
		if err == nil && nic.IP.IsValid() {
			err = checkIP(network, nic.IP)
		}
		if err != nil {
			return nil, err
		}
		subnets = append(subnets, network.ID)
		if first, this := parent(subnets[0]), parent(network.ID); !strings.EqualFold(first, this) {
			return nil, fault.Newf(fault.ErrInvalid, "on Azure all NICs of a machine are in one virtual network, and these are in %s and %s", path.Base(first), path.Base(this))
		}
	}
	return subnets, nil
}

func checkIP(network provider.Network, ip netip.Addr) error {
	if network.CIDR.Contains(ip) && !network.CIDR.Contains(ip.Prev().Prev().Prev().Prev()) {
		return fault.Newf(fault.ErrInvalid, "Azure keeps the first four addresses of %s, so a machine cannot have %s", network.CIDR, ip)
	}
	return network.CheckIP(ip)
}

// ensureNICs makes a machine's NICs, each behind a security group, which with no rules admits nothing from the internet.
func (a *account) ensureNICs(ctx context.Context, machine object, location *string, specs []provider.NICSpec, subnets []string) (*armcompute.NetworkProfile, error) {
	profile := &armcompute.NetworkProfile{}
	for i, spec := range specs {
		ip := &armnetwork.InterfaceIPConfigurationPropertiesFormat{
			Subnet: &armnetwork.Subnet{ID: &subnets[i]}, PrivateIPAllocationMethod: new(armnetwork.IPAllocationMethodDynamic),
		}
		if spec.IP.IsValid() {
			ip.PrivateIPAddress, ip.PrivateIPAllocationMethod = new(spec.IP.String()), new(armnetwork.IPAllocationMethodStatic)
		}
		nic, err := a.nics.ensure(ctx, machine.nic(i), func() (*armnetwork.Interface, error) {
			firewall, err := a.firewalls.ensure(ctx, machine.nic(i), func() (*armnetwork.SecurityGroup, error) {
				return &armnetwork.SecurityGroup{Location: location, Tags: machine.tags(), Properties: &armnetwork.SecurityGroupPropertiesFormat{}}, nil
			})
			return &armnetwork.Interface{Location: location, Tags: machine.tags(), Properties: &armnetwork.InterfacePropertiesFormat{
				NetworkSecurityGroup: &armnetwork.SecurityGroup{ID: value(firewall).ID},
				IPConfigurations:     []*armnetwork.InterfaceIPConfiguration{{Name: new("primary"), Properties: ip}},
			}}, err
		})
		if err != nil {
			return nil, err
		}
		profile.NetworkInterfaces = append(profile.NetworkInterfaces, &armcompute.NetworkInterfaceReference{
			ID: nic.ID, Properties: &armcompute.NetworkInterfaceReferenceProperties{Primary: new(i == 0)},
		})
	}
	return profile, nil
}

func (a *account) describeNIC(ctx context.Context, o object) (provider.NIC, error) {
	nic, err := a.nics.find(ctx, o)
	if err != nil {
		return provider.NIC{}, err
	}
	ip, err := netip.ParseAddr(value(ipOf(nic).PrivateIPAddress))
	if err != nil {
		return provider.NIC{}, fmt.Errorf("the address of %s: %w", o.name, err)
	}
	network, err := a.network(ctx, value(value(ipOf(nic).Subnet).ID))
	mac := strings.ToLower(strings.ReplaceAll(value(nic.Properties.MacAddress), "-", ":"))
	return provider.NIC{ID: value(nic.ID), MAC: mac, IP: ip, Network: network}, err
}

// ipOf is a NIC's primary IP configuration, which Azure does not let it be without.
func ipOf(nic *armnetwork.Interface) *armnetwork.InterfaceIPConfigurationPropertiesFormat {
	return nic.Properties.IPConfigurations[0].Properties
}
