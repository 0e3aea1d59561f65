package azure

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// A forward is an inbound NAT rule, which a NIC joins. A NIC can be behind only one public
// load balancer, so a deployment has one for all its addresses, while it has a forward.

// outbound names the pool and the rule that give a way out to machines behind the balancer.
const outbound = "outbound"

func balancerOf(owner provider.Owner) object {
	owner.Node = "ports"
	return objectOf("balancer", owner)
}

func (a *account) EnsureForward(ctx context.Context, owner provider.Owner, spec provider.ForwardSpec) (provider.Forward, error) {
	address, err := a.addresses.find(ctx, objectOf("address", spec.Address))
	if err != nil {
		return provider.Forward{}, err
	}
	nic, err := a.nicBehind(ctx, address, spec.Machine)
	if err != nil {
		return provider.Forward{}, err
	}
	o, name := balancerOf(owner), objectOf("forward", owner).name
	err = a.balancers.edit(ctx, o, func(balancer *armnetwork.LoadBalancer) (*armnetwork.LoadBalancer, error) {
		if balancer == nil {
			balancer = a.newBalancer(o, address.Location)
		}
		if natRule(balancer, name) == nil {
			a.addNATRule(balancer, name, address, spec)
		}
		return balancer, nil
	})
	if err != nil {
		return provider.Forward{}, err
	}
	if err := a.join(ctx, nic, o, name); err != nil {
		return provider.Forward{}, err
	}
	ip, err := netip.ParseAddr(value(value(address.Properties).IPAddress))
	return provider.Forward{Endpoint: netip.AddrPortFrom(ip, spec.PublicPort)}, errors.Join(err, a.enforce(ctx, owner))
}

// nicBehind is a machine's NIC on an address's network.
func (a *account) nicBehind(ctx context.Context, address *armnetwork.PublicIPAddress, owner provider.Owner) (object, error) {
	machine, err := a.FindMachine(ctx, owner)
	if err != nil {
		return object{}, err
	}
	i := slices.IndexFunc(machine.NICs, func(nic provider.NIC) bool {
		return digest(strings.ToLower(nic.Network.ID)) == value(address.Tags[networkTag])
	})
	if i < 0 {
		return object{}, fault.Newf(fault.ErrInvalid, "the machine %s has no NIC on the network that the public address leads to", owner.Node)
	}
	return objectOf("machine", owner).nic(i), nil
}

func (a *account) poolID(balancer object) string {
	return a.networkID("loadBalancers", balancer.name, "backendAddressPools", outbound)
}

func (a *account) newBalancer(o object, location *string) *armnetwork.LoadBalancer {
	return &armnetwork.LoadBalancer{
		Name: &o.name, Location: location, Tags: o.tags(),
		SKU: &armnetwork.LoadBalancerSKU{Name: new(armnetwork.LoadBalancerSKUNameStandard)},
		Properties: &armnetwork.LoadBalancerPropertiesFormat{
			BackendAddressPools: []*armnetwork.BackendAddressPool{{Name: new(outbound)}},
			OutboundRules: []*armnetwork.OutboundRule{{Name: new(outbound), Properties: &armnetwork.OutboundRulePropertiesFormat{
				Protocol:           new(armnetwork.LoadBalancerOutboundRuleProtocolAll),
				BackendAddressPool: &armnetwork.SubResource{ID: new(a.poolID(o))},
				EnableTCPReset:     new(true),
			}}},
		},
	}
}

// addNATRule adds a rule, and if need be a front end, which has the name of its address.
func (a *account) addNATRule(balancer *armnetwork.LoadBalancer, name string, address *armnetwork.PublicIPAddress, spec provider.ForwardSpec) {
	p := balancer.Properties
	front := &armnetwork.SubResource{ID: new(a.networkID("loadBalancers", value(balancer.Name), "frontendIPConfigurations", value(address.Name)))}
	if !forwardsFrom(balancer, value(address.Name)) {
		p.FrontendIPConfigurations = append(p.FrontendIPConfigurations, &armnetwork.FrontendIPConfiguration{
			Name:       address.Name,
			Properties: &armnetwork.FrontendIPConfigurationPropertiesFormat{PublicIPAddress: &armnetwork.PublicIPAddress{ID: address.ID}},
		})
		for _, rule := range p.OutboundRules {
			rule.Properties.FrontendIPConfigurations = append(rule.Properties.FrontendIPConfigurations, front)
		}
	}
	p.InboundNatRules = append(p.InboundNatRules, &armnetwork.InboundNatRule{Name: &name, Properties: &armnetwork.InboundNatRulePropertiesFormat{
		FrontendIPConfiguration: front,
		Protocol:                new(armnetwork.TransportProtocol(protocolName(spec.Protocol))),
		FrontendPort:            new(int32(spec.PublicPort)),
		BackendPort:             new(int32(spec.PrivatePort)),
	}})
}

func (a *account) DeleteForward(ctx context.Context, owner provider.Owner) error {
	o, name := balancerOf(owner), objectOf("forward", owner).name
	balancer, err := a.balancers.find(ctx, o)
	if err != nil {
		return fault.IgnoreNotFound(err)
	}
	if rule := natRule(balancer, name); rule != nil {
		if err := a.leave(ctx, o, rule); err != nil {
			return err
		}
	}
	if err := a.enforce(ctx, owner); err != nil {
		return err
	}
	return a.balancers.edit(ctx, o, func(balancer *armnetwork.LoadBalancer) (*armnetwork.LoadBalancer, error) {
		return withoutNATRule(balancer, name), nil
	})
}

// join puts a NIC behind a rule, and in the outbound pool.
func (a *account) join(ctx context.Context, o, balancer object, name string) error {
	return a.nics.edit(ctx, o, func(nic *armnetwork.Interface) (*armnetwork.Interface, error) {
		// Read after the NIC, so that it has every rule that the NIC has joined.
		current, err := a.balancers.find(ctx, balancer)
		if err != nil {
			return nil, err
		}
		rule := natRule(current, name)
		if nic == nil || rule == nil {
			return nil, o.missing()
		}
		ip := ipOf(nic)
		for _, joined := range ip.LoadBalancerInboundNatRules {
			switch other := natRule(current, path.Base(value(joined.ID))); {
			case other == rule:
				return nic, nil
			case other != nil && target(other) == target(rule):
				return nil, fault.Newf(fault.ErrInvalid, "%s of the machine %s is forwarded already, and Azure could not filter two ways to it apart", target(rule), o.owner.Node)
			}
		}
		ip.LoadBalancerInboundNatRules = append(ip.LoadBalancerInboundNatRules, &armnetwork.InboundNatRule{ID: rule.ID})
		if pool := a.poolID(balancer); !slices.ContainsFunc(ip.LoadBalancerBackendAddressPools, isPool(pool)) {
			ip.LoadBalancerBackendAddressPools = append(ip.LoadBalancerBackendAddressPools, &armnetwork.BackendAddressPool{ID: &pool})
		}
		return nic, nil
	})
}

func target(rule *armnetwork.InboundNatRule) string {
	return fmt.Sprintf("%s port %d", strings.ToUpper(string(value(rule.Properties.Protocol))), value(rule.Properties.BackendPort))
}

// leave takes a NIC off a rule, and with its last rule out of the pool.
func (a *account) leave(ctx context.Context, balancer object, rule *armnetwork.InboundNatRule) error {
	name := nicOf(rule)
	if name == "" {
		return nil
	}
	return a.nics.rewrite(ctx, name, func(nic *armnetwork.Interface, e envelope) (*armnetwork.Interface, error) {
		if nic != nil && value(e.Tags[uidTag]) == balancer.owner.UID {
			ip := ipOf(nic)
			ip.LoadBalancerInboundNatRules = slices.DeleteFunc(ip.LoadBalancerInboundNatRules, isNATRule(value(rule.ID)))
			if len(ip.LoadBalancerInboundNatRules) == 0 {
				ip.LoadBalancerBackendAddressPools = slices.DeleteFunc(ip.LoadBalancerBackendAddressPools, isPool(a.poolID(balancer)))
			}
		}
		return nic, nil
	})
}

// withoutNATRule also drops a front end that has no rule left, and returns nil if nothing remains.
func withoutNATRule(balancer *armnetwork.LoadBalancer, name string) *armnetwork.LoadBalancer {
	gone := natRule(balancer, name)
	if gone == nil {
		return balancer
	}
	p := balancer.Properties
	if p.InboundNatRules = slices.DeleteFunc(p.InboundNatRules, isNATRule(value(gone.ID))); len(p.InboundNatRules) == 0 {
		return nil
	}
	p.FrontendIPConfigurations = slices.DeleteFunc(p.FrontendIPConfigurations, func(front *armnetwork.FrontendIPConfiguration) bool {
		return !forwardsFrom(balancer, value(front.Name))
	})
	for _, rule := range p.OutboundRules {
		rule.Properties.FrontendIPConfigurations = slices.DeleteFunc(rule.Properties.FrontendIPConfigurations, func(front *armnetwork.SubResource) bool {
			return !forwardsFrom(balancer, path.Base(value(front.ID)))
		})
	}
	return balancer
}

func natRules(balancer *armnetwork.LoadBalancer) []*armnetwork.InboundNatRule {
	return value(value(balancer).Properties).InboundNatRules
}

func natRule(balancer *armnetwork.LoadBalancer, name string) *armnetwork.InboundNatRule {
	for _, rule := range natRules(balancer) {
		if sameID(rule.Name, name) {
			return rule
		}
	}
	return nil
}

func forwardsFrom(balancer *armnetwork.LoadBalancer, address string) bool {
	return slices.ContainsFunc(natRules(balancer), func(rule *armnetwork.InboundNatRule) bool { return addressOf(rule) == address })
}

// addressOf names the address that a rule leads from.
func addressOf(rule *armnetwork.InboundNatRule) string {
	return strings.ToLower(path.Base(value(value(rule.Properties.FrontendIPConfiguration).ID)))
}

// nicOf names the NIC that a rule leads to, if any.
func nicOf(rule *armnetwork.InboundNatRule) string {
	if ip := rule.Properties.BackendIPConfiguration; ip != nil {
		return strings.ToLower(path.Base(parent(value(ip.ID))))
	}
	return ""
}

func isNATRule(id string) func(*armnetwork.InboundNatRule) bool {
	return func(rule *armnetwork.InboundNatRule) bool { return sameID(rule.ID, id) }
}

func isPool(id string) func(*armnetwork.BackendAddressPool) bool {
	return func(pool *armnetwork.BackendAddressPool) bool { return sameID(pool.ID, id) }
}

func protocolName(protocol provider.Protocol) string {
	return map[provider.Protocol]string{"tcp": "Tcp", "udp": "Udp"}[protocol]
}
