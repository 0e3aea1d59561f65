package cloudstacktest

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

const everyone = "0.0.0.0/0"

// addRule makes a rule at once, and applies it in a job.
func (c *Cloud) addRule(r request, kind, key string, f fields) fields {
	f["protocol"], f["state"] = strings.ToLower(r["protocol"]), "Add"
	rule := c.add(kind, f)
	return c.begin(r, rule, func() fields {
		rule.fields["state"] = "Active"
		return fields{key: c.view(rule)}
	})
}

func (c *Cloud) deleteRule(kind string) func(request) fields {
	return func(r request) fields {
		rule := c.get(kind, r["id"])
		if rule == nil {
			return unknown(r, "id")
		}
		rule.fields["state"] = "Deleting"
		return c.begin(r, rule, func() fields {
			c.drop(rule)
			return success()
		})
	}
}

func validPorts(r request, names ...string) bool {
	return slices.Contains([]string{"tcp", "udp"}, strings.ToLower(r["protocol"])) &&
		!slices.ContainsFunc(names, func(name string) bool { return r.number(name) < 1 || r.number(name) > 65535 })
}

func (c *Cloud) createForward(r request) fields {
	address, m := c.get(kindAddress, r["ipaddressid"]), c.get(kindMachine, r["virtualmachineid"])
	switch {
	case address == nil:
		return unknown(r, "ipaddressid")
	case m == nil:
		return unknown(r, "virtualmachineid")
	case !validPorts(r, "publicport", "privateport"):
		return failure(431, "Invalid protocol or port")
	case !slices.ContainsFunc(m.nics(), func(nic fields) bool { return nic["networkid"] == address.text("associatednetworkid") }):
		return failure(431, "Vm doesn't belong to network associated with ipAddress")
	}
	for _, other := range c.where(kindForward, "ipaddressid", address.id()) {
		if other.text("publicport") == r["publicport"] && strings.EqualFold(other.text("protocol"), r["protocol"]) {
			return failure(537, "The range specified, %[1]s-%[1]s, conflicts with rule %s which has %[1]s-%[1]s", r["publicport"], other.id())
		}
	}
	if r["openfirewall"] != "false" {
		c.add(kindIngress, fields{
			"name": "opened with a forward", "ipaddressid": address.id(), "protocol": strings.ToLower(r["protocol"]), "state": "Active",
			"startport": r.number("publicport"), "endport": r.number("publicport"), "cidrlist": everyone,
		})
	}
	return c.addRule(r, kindForward, "portforwardingrule", fields{
		"name": r["protocol"] + " " + r["publicport"], "ipaddressid": address.id(), "ipaddress": address.text("ipaddress"),
		"publicport": r["publicport"], "privateport": r["privateport"], "cidrlist": "",
		"virtualmachineid": m.id(), "virtualmachinename": m.text("name"),
	})
}

func (o *object) number(name string) int {
	n, _ := strconv.Atoi(o.text(name))
	return n
}

func (o *object) sources() []string { return strings.Split(o.text("cidrlist"), ",") }

// clashes says whether a new rule has a protocol, a port and a source of this one's.
func (o *object) clashes(r request, sources string) bool {
	return strings.EqualFold(o.text("protocol"), r["protocol"]) &&
		o.number("startport") <= r.number("endport") && r.number("startport") <= o.number("endport") &&
		slices.ContainsFunc(strings.Split(sources, ","), func(source string) bool { return slices.Contains(o.sources(), source) })
}

func (c *Cloud) createIngress(r request) fields {
	address, sources := c.get(kindAddress, r["ipaddressid"]), cmp.Or(r["cidrlist"], everyone)
	if address == nil {
		return unknown(r, "ipaddressid")
	}
	if !validPorts(r, "startport", "endport") || r.number("startport") > r.number("endport") {
		return failure(431, "Invalid protocol or port range")
	}
	for _, other := range c.where(kindIngress, "ipaddressid", address.id()) {
		if other.clashes(r, sources) {
			return failure(537, "The range specified, %s-%s, conflicts with rule %s", r["startport"], r["endport"], other.id())
		}
	}
	return c.addRule(r, kindIngress, "firewallrule", fields{
		"name": fmt.Sprintf("%s %s-%s", r["protocol"], r["startport"], r["endport"]), "ipaddressid": address.id(),
		"networkid": address.text("associatednetworkid"), "startport": r.number("startport"), "endport": r.number("endport"), "cidrlist": sources,
	})
}

func (c *Cloud) createEgress(r request) fields {
	network := c.get(kindNetwork, r["networkid"])
	if network == nil {
		return unknown(r, "networkid")
	}
	source := cmp.Or(r["cidrlist"], network.text("cidr"))
	if cidr, err := netip.ParsePrefix(source); err != nil || !netip.MustParsePrefix(network.text("cidr")).Contains(cidr.Addr()) {
		return failure(431, "[%s] is not within the guest CIDR [%s].", source, network.text("cidr"))
	}
	for _, other := range c.where(kindEgress, "networkid", network.id()) {
		if other.clashes(r, source) {
			return failure(537, "There is already a firewall rule specified with protocol = %s and no ports", r["protocol"])
		}
	}
	return c.addRule(r, kindEgress, "firewallrule", fields{"name": r["protocol"] + " from " + source, "networkid": network.id(), "cidrlist": source})
}
