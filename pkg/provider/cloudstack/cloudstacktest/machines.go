package cloudstacktest

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var hostName = regexp.MustCompile(`^[a-zA-Z]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?$`)

func (o *object) nics() []fields {
	nics, _ := o.fields["nic"].([]fields)
	return nics
}

func (c *Cloud) nicsOn(networkID string) []fields {
	var all []fields
	for _, m := range c.all(kindMachine) {
		all = append(all, m.nics()...)
	}
	return slices.DeleteFunc(all, func(nic fields) bool { return nic["networkid"] != networkID })
}

func (c *Cloud) deploy(r request) fields {
	if failed := c.checkDeploy(r); failed != nil {
		return failed
	}
	userData, err := base64.StdEncoding.DecodeString(r["userdata"])
	if err != nil {
		return failure(431, "User data is not base64 encoded")
	}
	nics, failed := c.allocateNICs(r)
	if failed != nil {
		return failed
	}
	offering := c.get("serviceoffering", r["serviceofferingid"])
	cpus, memory, disk := offering.number("cpunumber"), offering.number("memory"), max(r.number("rootdisksize"), templateSize)
	if failed := c.exceeds(map[string]int{"user_vm": 1, "cpu": cpus, "memory": memory, "primary_storage": disk}); failed != nil {
		return failed
	}
	m := c.add(kindMachine, fields{
		"name": r["name"], "state": "Stopped", "hypervisor": "KVM", "nic": nics,
		"serviceofferingname": offering.text("name"), "cpunumber": cpus, "memory": memory,
		"templatename": c.get("template", r["templateid"]).text("name"),
	})
	m.userData = string(userData)
	c.add(kindVolume, fields{"name": "ROOT-" + m.id(), "type": "ROOT", "state": "Ready", "size": disk * gibibyte, "virtualmachineid": m.id()})
	return c.begin(r, m, func() fields {
		if r["startvm"] == "false" {
			return fields{"virtualmachine": c.view(m)}
		}
		return c.boot(m)
	})
}

func (c *Cloud) checkDeploy(r request) fields {
	switch {
	case len(r["userdata"]) > 32768 || r["httpmethod"] == http.MethodGet && len(r["userdata"]) > 4096:
		return failure(431, "User data is too long for an http %s request", r["httpmethod"])
	case !hostName.MatchString(r["name"]):
		return failure(431, "Invalid name. Vm name can contain ASCII letters, digits and hyphens, and must be between 1 and 63 characters long")
	case len(c.where(kindMachine, "name", r["name"])) > 0:
		return failure(431, "The vm with hostName %s already exists in the network domain: cs2cloud.internal", r["name"])
	case r["rootdisksize"] != "" && r.number("rootdisksize") < templateSize:
		return failure(431, "Unsupported: rootdisksize override is smaller than template size")
	}
	return c.missing(r, "zone", "serviceoffering", "template")
}

func (c *Cloud) allocateNICs(r request) (nics []fields, failed fields) {
	wanted := r.entries("iptonetworklist")
	if (len(wanted) == 0) == (r["networkids"] == "") {
		return nil, failure(431, "Specify either networkIds or ipToNetworkMap")
	}
	for id := range strings.FieldsFuncSeq(r["networkids"], func(r rune) bool { return r == ',' }) {
		wanted = append(wanted, request{"networkid": id})
	}
	for i, w := range wanted {
		network := c.get(kindNetwork, w["networkid"])
		if network == nil {
			return nil, failure(431, "Unable to find network by id %s", w["networkid"])
		}
		ip := c.freeIP(network, w["ip"])
		if ip == "" {
			return nil, failure(533, "Unable to acquire Guest IP address %s for network %s", w["ip"], network.id())
		}
		nics = append(nics, fields{
			"id": newID(), "networkid": network.id(), "ipaddress": ip, "isdefault": i == 0, "deviceid": strconv.Itoa(i),
			"macaddress": fmt.Sprintf("02:00:00:%02x:%02x:%02x", c.requests>>8&0xff, c.requests&0xff, i),
		})
	}
	// CloudStack promises no order.
	slices.Reverse(nics)
	return nics, nil
}

// freeIP returns the wanted address, or with none any, if it is free.
func (c *Cloud) freeIP(network *object, want string) string {
	cidr, nics := netip.MustParsePrefix(network.text("cidr")), c.nicsOn(network.id())
	for ip := cidr.Addr().Next(); cidr.Contains(ip.Next()); ip = ip.Next() {
		text := ip.String()
		if (want == "" || want == text) && text != network.text("gateway") &&
			!slices.ContainsFunc(nics, func(nic fields) bool { return nic["ipaddress"] == text }) {
			return text
		}
	}
	return ""
}

func (c *Cloud) boot(m *object) fields {
	if c.noHosts {
		m.fields["state"] = "Stopped"
		return failure(533, "Unable to create a deployment for VM %s", m.text("name"))
	}
	m.fields["state"] = "Running"
	for _, nic := range m.nics() {
		c.implement(c.get(kindNetwork, fmt.Sprint(nic["networkid"])))
	}
	if name := m.text("name"); !m.booted && c.options.Booted != nil {
		c.hooks = append(c.hooks, func() { c.options.Booted(name, m.userData) })
	}
	m.booted = true
	return fields{"virtualmachine": c.view(m)}
}

func (c *Cloud) start(r request) fields {
	m := c.get(kindMachine, r["id"])
	if m == nil {
		return unknown(r, "id")
	}
	if m.text("state") != "Stopped" {
		return failure(431, "The virtual machine %s is not stopped", m.id())
	}
	m.fields["state"] = "Starting"
	return c.begin(r, m, func() fields { return c.boot(m) })
}

func (c *Cloud) stop(r request) fields {
	m := c.get(kindMachine, r["id"])
	if m == nil {
		return unknown(r, "id")
	}
	m.fields["state"] = "Stopping"
	return c.begin(r, m, func() fields {
		m.fields["state"] = "Stopped"
		return fields{"virtualmachine": c.view(m)}
	})
}

// destroy leaves a machine its name, its NICs and its volumes until it is expunged.
func (c *Cloud) destroy(r request) fields {
	m := c.get(kindMachine, r["id"])
	if m == nil {
		return unknown(r, "id")
	}
	return c.begin(r, m, func() fields {
		if r["expunge"] == "true" && c.noExpunge {
			return failure(530, "Account does not have permission for expunging.")
		}
		if name := m.text("name"); m.booted && c.options.Destroyed != nil {
			c.hooks = append(c.hooks, func() { c.options.Destroyed(name) })
		}
		m.fields["state"], m.booted = "Destroyed", false
		if r["expunge"] == "true" {
			for _, v := range c.where(kindVolume, "virtualmachineid", m.id()) {
				if delete(v.fields, "virtualmachineid"); v.text("type") == "ROOT" {
					c.drop(v)
				}
			}
			c.drop(append(c.where(kindForward, "virtualmachineid", m.id()), m)...)
		}
		return fields{"virtualmachine": c.view(m)}
	})
}
