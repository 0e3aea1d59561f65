package azuretest

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
)

// route leads from a public port to a machine's.
type route struct {
	protocol, machine string
	public            netip.AddrPort
	private           uint16
}

// listener is what a test has put behind an open route.
type listener struct{ closed func() }

func (l *listener) stop() {
	if l.closed != nil {
		l.closed()
	}
}

// Open lists what can be reached from outside.
func (c *Cloud) Open() (open []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for r, sources := range c.openRoutes() {
		for _, source := range sources {
			open = append(open, fmt.Sprintf("%s %d -> %d from %s", r.protocol, r.public.Port(), r.private, source))
		}
	}
	slices.Sort(open)
	return open
}

// openRoutes follows each NAT rule to its NIC, and returns the sources that the NIC's security group admits.
func (c *Cloud) openRoutes() map[route][]string {
	open := map[route][]string{}
	for _, rule := range c.natRules() {
		p := rule.Properties
		if p.BackendIPConfiguration == nil {
			continue
		}
		nic := c.nics.byID(new(parent(*p.BackendIPConfiguration.ID)))
		r := route{
			protocol: strings.ToLower(string(*p.Protocol)), machine: c.machineWith(*nic.ID), private: uint16(*p.BackendPort),
			public: netip.AddrPortFrom(c.addressAt(*p.FrontendIPConfiguration.ID), uint16(*p.FrontendPort)),
		}
		if sources := admitted(c.firewalls.byID(value(nic.Properties.NetworkSecurityGroup).ID), r); r.machine != "" && len(sources) > 0 {
			open[r] = sources
		}
	}
	return open
}

func (c *Cloud) addressAt(frontID string) netip.Addr {
	fronts := c.balancers.byID(new(parent(frontID))).Properties.FrontendIPConfigurations
	front := fronts[slices.IndexFunc(fronts, func(f *armnetwork.FrontendIPConfiguration) bool { return *f.ID == frontID })]
	return netip.MustParseAddr(*c.addresses.byID(front.Properties.PublicIPAddress.ID).Properties.IPAddress)
}

// admitted judges by the private port, as Azure does. Behind a Standard address, no group admits nobody.
func admitted(firewall *armnetwork.SecurityGroup, r route) (sources []string) {
	for _, rule := range value(value(firewall).Properties).SecurityRules {
		p := rule.Properties
		if *p.Access != armnetwork.SecurityRuleAccessAllow || *p.Direction != armnetwork.SecurityRuleDirectionInbound ||
			*p.Protocol != "*" && !strings.EqualFold(string(*p.Protocol), r.protocol) || !covers(value(p.DestinationPortRange), int(r.private)) {
			continue
		}
		for _, source := range append([]*string{p.SourceAddressPrefix}, p.SourceAddressPrefixes...) {
			if source != nil {
				sources = append(sources, *source)
			}
		}
	}
	return sources
}

func covers(ports string, port int) bool {
	var from, to int
	n, _ := fmt.Sscanf(ports, "%d-%d", &from, &to) // One port alone is a short read.
	return ports == "*" || n > 0 && from <= port && port <= max(from, to)
}

// updateListeners has the test told of the TCP routes that have opened and closed.
func (c *Cloud) updateListeners() {
	if c.options.Opened == nil {
		return
	}
	open := c.openRoutes()
	for r, l := range c.listening {
		if open[r] == nil {
			delete(c.listening, r)
			c.pending = append(c.pending, l.stop)
		}
	}
	for r := range open {
		if c.listening[r] == nil && r.protocol == "tcp" {
			l := &listener{}
			c.listening[r] = l
			c.pending = append(c.pending, func() { l.closed = c.options.Opened(r.public, r.machine, r.private) })
		}
	}
}
