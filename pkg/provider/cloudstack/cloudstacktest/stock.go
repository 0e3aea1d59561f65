package cloudstacktest

import (
	"cmp"
	"net/netip"
)

const (
	gibibyte = 1 << 30
	// templateSize is in GiB.
	templateSize = 8
)

// stock fills the catalogue, in an order that puts the right choice on a later page,
// and makes what is somebody else's.
func (c *Cloud) stock() {
	c.add("zone", fields{"name": "zone-1", "networktype": "Advanced"})
	for _, size := range []struct {
		name         string
		cpus, memory int
	}{{"Huge", 16, 65536}, {"Extra large", 8, 16384}, {"Large", 4, 8192}, {"Medium", 2, 4096}, {"Small", 1, 2048}, {"Tiny", 1, 512}} {
		c.add("serviceoffering", fields{"name": size.name, "cpunumber": size.cpus, "cpuspeed": 2000, "memory": size.memory, "iscustomized": false})
	}
	for _, t := range []struct {
		name, os, arch string
		featured       bool
	}{
		{"CentOS 5.5(64-bit) no GUI (KVM)", "CentOS 5.5 (64-bit)", "x86_64", true},
		{"Debian 99, by a stranger", "Other Linux (64-bit)", "x86_64", false},
		{"Ubuntu 22.04", "Ubuntu 22.04 LTS", "x86_64", true},
		{"Ubuntu 24.04", "Ubuntu 24.04 LTS", "x86_64", true},
		{"Debian 12 for Arm", "Debian GNU/Linux 12 (64-bit)", "aarch64", true},
		{"Debian 12", "Debian GNU/Linux 12 (64-bit)", "x86_64", true},
		{"Debian 13", "Debian GNU/Linux 12 (64-bit)", "x86_64", true},
	} {
		c.add("template", fields{"name": t.name, "ostypename": t.os, "arch": t.arch, "isfeatured": t.featured, "isready": true, "size": templateSize * gibibyte})
	}
	c.add("diskoffering", fields{"name": "Large", "disksize": 100, "iscustomized": false, "tags": "ssd"})
	small := c.add("diskoffering", fields{"name": "Small", "disksize": 5, "iscustomized": false})
	c.add("snapshot", fields{"name": "theirs", "virtualsize": 5 * gibibyte, "diskofferingid": small.id()})
	c.add("diskoffering", fields{"name": "Custom", "disksize": 0, "iscustomized": true})
	for name, vpc := range map[string]bool{
		"DefaultIsolatedNetworkOfferingForVpcNetworks": true, "DefaultIsolatedNetworkOfferingWithSourceNatService": false,
	} {
		c.add("networkoffering", fields{"name": name, "guestiptype": "Isolated", "forvpc": vpc, "egressdefaultpolicy": false, "tags": "guests"})
	}
	cidr := cmp.Or(c.options.Network, netip.MustParsePrefix("10.1.1.0/24"))
	network := c.addNetwork("default", "default", netip.PrefixFrom(cidr.Addr().Next(), cidr.Bits()))
	c.implement(network)
	c.addAddress(network).fields["state"] = "Allocated"
	c.add(kindVolume, fields{"name": "theirs", "type": "DATADISK", "state": "Ready", "size": 5 * gibibyte})
}
