package cloudstacktest

import "net/netip"

// opening is a forwarded port that a firewall rule admits traffic to.
type opening struct {
	protocol, machine string
	public            netip.AddrPort
	privatePort       uint16
}

// openings returns each with its sources.
func (c *Cloud) openings() map[opening][]string {
	all := map[opening][]string{}
	for _, forward := range c.where(kindForward, "state", "Active") {
		port := forward.number("publicport")
		o := opening{
			protocol: forward.text("protocol"), machine: forward.text("virtualmachinename"),
			public:      netip.MustParseAddrPort(forward.text("ipaddress") + ":" + forward.text("publicport")),
			privatePort: uint16(forward.number("privateport")),
		}
		for _, rule := range c.where(kindIngress, "ipaddressid", forward.text("ipaddressid")) {
			if rule.text("state") == "Active" && rule.text("protocol") == o.protocol && rule.number("startport") <= port && port <= rule.number("endport") {
				all[o] = append(all[o], rule.sources()...)
			}
		}
	}
	return all
}

// expose tells the test which ports have closed and opened.
func (c *Cloud) expose(now map[opening][]string) {
	if c.options.Opened == nil {
		return
	}
	for o, closed := range c.opened {
		if now[o] == nil {
			delete(c.opened, o)
			if closed != nil {
				closed()
			}
		}
	}
	for o := range now {
		if _, open := c.opened[o]; !open {
			c.opened[o] = c.options.Opened(o.public, o.machine, o.privatePort)
		}
	}
}
