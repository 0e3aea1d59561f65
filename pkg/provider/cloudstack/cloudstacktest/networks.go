package cloudstacktest

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"time"
)

func (c *Cloud) addNetwork(name, text string, gateway netip.Prefix) *object {
	return c.add(kindNetwork, fields{
		"name": name, "displaytext": text, "type": "Isolated", "state": "Allocated", "egressdefaultpolicy": false,
		"networkofferingid": c.where("networkoffering", "forvpc", "false")[0].id(),
		"cidr":              gateway.Masked().String(), "gateway": gateway.Addr().String(),
		"service": []fields{{"name": "Dhcp"}, {"name": "UserData"}, {"name": "SourceNat"}, {"name": "Firewall"}, {"name": "PortForwarding"}},
	})
}

// missing reports the first of a request's IDs that names nothing. Each is the kind's name and "id".
func (c *Cloud) missing(r request, kinds ...string) fields {
	for _, kind := range kinds {
		if c.get(kind, r[kind+"id"]) == nil {
			return unknown(r, kind+"id")
		}
	}
	return nil
}

func (c *Cloud) createNetwork(r request) fields {
	if failed := c.missing(r, "zone", "networkoffering"); failed != nil {
		return failed
	}
	gateway, err := netip.ParseAddr(cmp.Or(r["gateway"], "10.1.1.1"))
	bits, _ := net.IPMask(net.ParseIP(cmp.Or(r["netmask"], "255.255.255.0")).To4()).Size()
	if err != nil || bits == 0 || r["name"] == "" {
		return failure(431, "Invalid name, gateway or netmask")
	}
	return fields{"network": c.view(c.addNetwork(r["name"], r["displaytext"], netip.PrefixFrom(gateway, bits)))}
}

// implement gives a network its router, when its first machine starts.
func (c *Cloud) implement(network *object) {
	network.fields["state"] = "Implemented"
	if len(c.where(kindAddress, "associatednetworkid", network.id())) == 0 {
		c.addAddress(network).fields["state"] = "Allocated"
	}
}

func (c *Cloud) deleteNetwork(r request) fields {
	network := c.get(kindNetwork, r["id"])
	if network == nil {
		return unknown(r, "id")
	}
	return c.begin(r, network, func() fields {
		if len(c.nicsOn(network.id())) > 0 {
			return failure(530, "Failed to delete network: not all user vms are expunged")
		}
		for _, address := range c.where(kindAddress, "associatednetworkid", network.id()) {
			c.release(address)
		}
		c.drop(append(c.where(kindEgress, "networkid", network.id()), network)...)
		return success()
	})
}

// addAddress makes a network's first address its source NAT address.
func (c *Cloud) addAddress(network *object) *object {
	c.lastAddress = c.lastAddress.Next()
	return c.add(kindAddress, fields{
		"name": c.lastAddress.String(), "ipaddress": c.lastAddress.String(), "associatednetworkid": network.id(), "state": "Allocating",
		"issourcenat": len(c.where(kindAddress, "associatednetworkid", network.id())) == 0, "allocated": time.Now().Format(timeLayout),
	})
}

func (c *Cloud) associate(r request) fields {
	if failed := c.missing(r, kindNetwork); failed != nil {
		return failed
	}
	address := c.addAddress(c.get(kindNetwork, r["networkid"]))
	return c.begin(r, address, func() fields {
		address.fields["state"] = "Allocated"
		return fields{"ipaddress": c.view(address)}
	})
}

func (c *Cloud) disassociate(r request) fields {
	address := c.get(kindAddress, r["id"])
	if address == nil {
		return unknown(r, "id")
	}
	return c.begin(r, address, func() fields {
		if address.fields["issourcenat"] == true && c.get(kindNetwork, address.text("associatednetworkid")).text("state") != "Allocated" {
			return failure(530, "ip address is used for source nat purposes and can not be disassociated.")
		}
		c.release(address)
		return success()
	})
}

func (c *Cloud) release(address *object) {
	c.drop(slices.Concat(c.where(kindForward, "ipaddressid", address.id()), c.where(kindIngress, "ipaddressid", address.id()), []*object{address})...)
}
