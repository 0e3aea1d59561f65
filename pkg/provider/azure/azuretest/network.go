package azuretest

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
)

// parent is the ID of the resource that another is part of.
func parent(id string) string { return path.Dir(path.Dir(id)) }

func ipOf(nic *armnetwork.Interface) *armnetwork.InterfaceIPConfigurationPropertiesFormat {
	return nic.Properties.IPConfigurations[0].Properties
}

// prefixOf is not valid if the text is no range.
func prefixOf(text *string) netip.Prefix {
	prefix, _ := netip.ParsePrefix(value(text))
	return prefix
}

func subnetOf(vnet *armnetwork.VirtualNetwork, id *string) *armnetwork.Subnet {
	for _, subnet := range value(value(vnet).Properties).Subnets {
		if *subnet.ID == value(id) {
			return subnet
		}
	}
	return nil
}

func (c *Cloud) acceptVNet(id string, _, vnet *armnetwork.VirtualNetwork) *refusal {
	var used []netip.Prefix
	for _, subnet := range vnet.Properties.Subnets {
		subnet.ID = new(id + "/subnets/" + *subnet.Name)
		cidr := prefixOf(subnet.Properties.AddressPrefix)
		if !slices.ContainsFunc(vnet.Properties.AddressSpace.AddressPrefixes, func(space *string) bool {
			return prefixOf(space).Contains(cidr.Addr()) && prefixOf(space).Bits() <= cidr.Bits()
		}) {
			return invalid("NetcfgSubnetRangeOutsideVnet", "Subnet '%s' is not valid because its IP address range is outside that of the virtual network.", *subnet.Name)
		}
		if slices.ContainsFunc(used, cidr.Overlaps) {
			return invalid("NetcfgSubnetRangesOverlap", "Subnet '%s' is not valid because its IP address range overlaps with that of an existing subnet.", *subnet.Name)
		}
		used = append(used, cidr)
	}
	for name, nic := range c.nics.items {
		if on := ipOf(nic).Subnet.ID; parent(*on) == id && subnetOf(vnet, on) == nil {
			return invalid("InUseSubnetCannotBeDeleted", "Subnet %s is in use by %s and cannot be deleted.", path.Base(*on), name)
		}
	}
	return nil
}

func (c *Cloud) acceptNIC(id string, old, nic *armnetwork.Interface) *refusal {
	ip := ipOf(nic)
	subnet := subnetOf(c.vnets.byID(new(parent(*ip.Subnet.ID))), ip.Subnet.ID)
	if subnet == nil {
		return dangling(ip.Subnet.ID, id)
	}
	if firewall := nic.Properties.NetworkSecurityGroup; firewall != nil && c.firewalls.byID(firewall.ID) == nil {
		return dangling(firewall.ID, id)
	}
	if refused := c.checkMemberships(id, ip); refused != nil || old != nil {
		return refused
	}
	c.serial++
	nic.Properties.IPConfigurations[0].ID = new(id + "/ipConfigurations/" + *nic.Properties.IPConfigurations[0].Name)
	nic.Properties.MacAddress = new(fmt.Sprintf("00-0D-3A-00-%02X-%02X", c.serial>>8, c.serial&0xff))
	return c.allocate(ip, prefixOf(subnet.Properties.AddressPrefix))
}

func (c *Cloud) allocate(ip *armnetwork.InterfaceIPConfigurationPropertiesFormat, cidr netip.Prefix) *refusal {
	taken := map[string]bool{}
	for _, other := range c.nics.items {
		if *ipOf(other).Subnet.ID == *ip.Subnet.ID {
			taken[*ipOf(other).PrivateIPAddress] = true
		}
	}
	// Azure keeps a subnet's first four addresses, and its last.
	for free := cidr.Addr().Next().Next().Next().Next(); cidr.Contains(free.Next()); free = free.Next() {
		if text := free.String(); !taken[text] && cmp.Or(value(ip.PrivateIPAddress), text) == text {
			ip.PrivateIPAddress = &text
			return nil
		}
	}
	return invalid("PrivateIPAddressNotInSubnet", "IP address %s is not available in the subnet %s.", value(ip.PrivateIPAddress), cidr)
}

func (c *Cloud) releaseNIC(nic *armnetwork.Interface) *refusal {
	if user := c.machineWith(*nic.ID); user != "" {
		return invalid("NicInUse", "Network Interface %s is used by existing resource %s.", *nic.ID, user)
	}
	return nil
}

func acceptFirewall(_ string, _, firewall *armnetwork.SecurityGroup) *refusal {
	priorities := map[int32]bool{}
	for _, rule := range firewall.Properties.SecurityRules {
		priority := value(rule.Properties.Priority)
		if priority < 100 || priority > 4096 || priorities[priority] {
			return invalid("SecurityRuleConflict", "Security rule %s has a priority that is taken or out of range.", *rule.Name)
		}
		priorities[priority] = true
		sources := rule.Properties.SourceAddressPrefixes
		for i, source := range sources {
			if slices.ContainsFunc(sources[:i], func(other *string) bool { return prefixOf(other).Overlaps(prefixOf(source)) }) {
				return invalid("OverlappingSubnetsNotPermittedInSecurityRule", "Security rule %s has overlapping address prefixes.", *rule.Name)
			}
		}
	}
	return nil
}

func (c *Cloud) releaseFirewall(firewall *armnetwork.SecurityGroup) *refusal {
	for name, nic := range c.nics.items {
		if value(value(nic.Properties.NetworkSecurityGroup).ID) == *firewall.ID {
			return invalid("InUseNetworkSecurityGroupCannotBeDeleted", "Network security group %s cannot be deleted because it is in use by %s.", *firewall.ID, name)
		}
	}
	return nil
}

func (c *Cloud) acceptAddress(id string, old, address *armnetwork.PublicIPAddress) *refusal {
	if value(value(address.SKU).Name) != armnetwork.PublicIPAddressSKUNameStandard || value(address.Properties.PublicIPAllocationMethod) != armnetwork.IPAllocationMethodStatic {
		return invalid("StandardSkuPublicIPAddressesMustBeStatic", "Public IP %s must have the Standard SKU and static allocation.", id)
	}
	if old == nil {
		c.block = c.block.Next()
		address.Properties.IPAddress = new(c.block.String())
	}
	return nil
}

func (c *Cloud) releaseAddress(address *armnetwork.PublicIPAddress) *refusal {
	for name, balancer := range c.balancers.items {
		for _, front := range balancer.Properties.FrontendIPConfigurations {
			if *front.Properties.PublicIPAddress.ID == *address.ID {
				return invalid("PublicIPAddressCannotBeDeleted", "Public IP address %s can not be deleted since it is still allocated to resource %s.", *address.ID, name)
			}
		}
	}
	return nil
}
