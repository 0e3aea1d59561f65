package azuretest

import (
	"fmt"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
)

// partsOf lists the IDs within a load balancer that can be referred to.
func partsOf(balancer *armnetwork.LoadBalancer) (ids []string) {
	p := value(value(balancer).Properties)
	for _, front := range p.FrontendIPConfigurations {
		ids = append(ids, *front.ID)
	}
	for _, pool := range p.BackendAddressPools {
		ids = append(ids, *pool.ID)
	}
	for _, rule := range p.InboundNatRules {
		ids = append(ids, *rule.ID)
	}
	return ids
}

// memberships lists the rules and pools that a NIC has joined.
func memberships(ip *armnetwork.InterfaceIPConfigurationPropertiesFormat) (ids []string) {
	for _, pool := range ip.LoadBalancerBackendAddressPools {
		ids = append(ids, *pool.ID)
	}
	for _, rule := range ip.LoadBalancerInboundNatRules {
		ids = append(ids, *rule.ID)
	}
	return ids
}

func (c *Cloud) acceptBalancer(id string, _, balancer *armnetwork.LoadBalancer) *refusal {
	p := balancer.Properties
	for _, front := range p.FrontendIPConfigurations {
		front.ID = new(id + "/frontendIPConfigurations/" + *front.Name)
		if address := front.Properties.PublicIPAddress.ID; c.addresses.byID(address) == nil {
			return dangling(address, id)
		}
	}
	for _, pool := range p.BackendAddressPools {
		pool.ID = new(id + "/backendAddressPools/" + *pool.Name)
	}
	var references []*armnetwork.SubResource
	ports := map[string]bool{}
	for _, rule := range p.InboundNatRules {
		rule.ID = new(id + "/inboundNatRules/" + *rule.Name)
		r := rule.Properties
		port := fmt.Sprint(*r.FrontendIPConfiguration.ID, *r.Protocol, *r.FrontendPort)
		if ports[port] {
			return invalid("RulesUseSameFrontendPortAndProtocol", "Two rules of %s use the same frontend, protocol and port %d.", id, *r.FrontendPort)
		}
		ports[port], references = true, append(references, r.FrontendIPConfiguration)
	}
	for _, rule := range p.OutboundRules {
		references = append(append(references, rule.Properties.BackendAddressPool), rule.Properties.FrontendIPConfigurations...)
	}
	for _, reference := range references {
		if !slices.Contains(partsOf(balancer), *reference.ID) {
			return dangling(reference.ID, id)
		}
	}
	return c.checkUnused(id, partsOf(balancer))
}

func (c *Cloud) releaseBalancer(balancer *armnetwork.LoadBalancer) *refusal {
	return c.checkUnused(*balancer.ID, nil)
}

// checkUnused refuses to take from a load balancer a part that a NIC has joined.
func (c *Cloud) checkUnused(id string, kept []string) *refusal {
	for name, nic := range c.nics.items {
		for _, part := range memberships(ipOf(nic)) {
			if parent(part) == id && !slices.Contains(kept, part) {
				return invalid("LoadBalancerInUse", "%s is in use by %s and cannot be deleted.", part, name)
			}
		}
	}
	return nil
}

func (c *Cloud) checkMemberships(id string, ip *armnetwork.InterfaceIPConfigurationPropertiesFormat) *refusal {
	parts := memberships(ip)
	for _, part := range parts {
		if !slices.Contains(partsOf(c.balancers.byID(new(parent(part)))), part) {
			return dangling(&part, id)
		}
		if parent(part) != parent(parts[0]) {
			return invalid("InvalidParameter", "Network interface %s references more than one public load balancer.", id)
		}
	}
	return nil
}

func (c *Cloud) natRules() (rules []*armnetwork.InboundNatRule) {
	for _, balancer := range c.balancers.items {
		rules = append(rules, balancer.Properties.InboundNatRules...)
	}
	return rules
}

// linkNATRules has each rule name the NIC that has joined it.
func (c *Cloud) linkNATRules() {
	for _, rule := range c.natRules() {
		rule.Properties.BackendIPConfiguration = nil
		for _, nic := range c.nics.items {
			if slices.Contains(memberships(ipOf(nic)), *rule.ID) {
				rule.Properties.BackendIPConfiguration = &armnetwork.InterfaceIPConfiguration{ID: nic.Properties.IPConfigurations[0].ID}
			}
		}
	}
}
