package cloudstacktest

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	kindNetwork = "network"
	kindMachine = "machine"
	kindVolume  = "volume"
	kindAddress = "address"
	kindForward = "forward"
	kindIngress = "rule"
	kindEgress  = "egress"

	// pageSize is the setting default.page.size.
	pageSize = 3
)

// object holds its fields as the API gives them. A field's value is replaced, never changed.
type object struct {
	kind   string
	fields fields
	tags   map[string]string
	// These are a machine's.
	userData string
	booted   bool
}

func (o *object) id() string { return o.text("id") }

func (o *object) text(name string) string {
	if o.fields[name] == nil {
		return ""
	}
	return fmt.Sprint(o.fields[name])
}

func newID() string {
	var b [16]byte
	rand.Read(b[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func (c *Cloud) add(kind string, f fields) *object {
	f["id"] = newID()
	o := &object{kind: kind, fields: f, tags: map[string]string{}}
	c.objects = append(c.objects, o)
	return o
}

func (c *Cloud) drop(gone ...*object) {
	c.objects = slices.DeleteFunc(c.objects, func(o *object) bool { return slices.Contains(gone, o) })
}

// where returns the objects of a kind whose field has a value.
func (c *Cloud) where(kind, field, value string) []*object {
	return slices.DeleteFunc(slices.Clone(c.objects), func(o *object) bool { return o.kind != kind || o.text(field) != value })
}

func (c *Cloud) all(kind string) []*object { return c.where(kind, "", "") }

func (c *Cloud) get(kind, id string) *object {
	if found := c.where(kind, "id", id); len(found) > 0 {
		return found[0]
	}
	return nil
}

func unknown(r request, name string) fields {
	return failure(431, "Unable to execute API command %s due to invalid value. Invalid parameter %s value=%s due to incorrect long value format, "+
		"or entity does not exist", strings.ToLower(r["command"]), name, r[name])
}

// view is an object as an answer shows it. That of a rule names no job.
func (c *Cloud) view(o *object) fields {
	f := maps.Clone(o.fields)
	if !strings.HasSuffix(o.kind, "offering") { // An offering's tags are a text, which places what has it.
		f["tags"] = o.tagViews()
	}
	for _, j := range c.pending {
		if j.subject == o && slices.Contains([]string{kindMachine, kindVolume, kindAddress}, o.kind) {
			f["jobid"], f["jobstatus"] = j.id, 0
		}
	}
	return f
}

// listed returns the kind that a list command shows, and the key that it is under.
func listed(command string) (kind, key string) {
	names := map[string][2]string{
		"listZones": {"zone", "zone"}, "listTemplates": {"template", "template"},
		"listServiceOfferings": {"serviceoffering", "serviceoffering"}, "listDiskOfferings": {"diskoffering", "diskoffering"},
		"listNetworkOfferings": {"networkoffering", "networkoffering"}, "listSnapshots": {"snapshot", "snapshot"},
		"listNetworks": {kindNetwork, "network"}, "listVirtualMachines": {kindMachine, "virtualmachine"},
		"listVolumes": {kindVolume, "volume"}, "listPublicIpAddresses": {kindAddress, "publicipaddress"},
		"listPortForwardingRules": {kindForward, "portforwardingrule"}, "listFirewallRules": {kindIngress, "firewallrule"},
		"listEgressFirewallRules": {kindEgress, "firewallrule"},
	}[command]
	return names[0], names[1]
}

func (c *Cloud) list(kind, key string, r request) fields {
	if r["id"] != "" && c.get(kind, r["id"]) == nil {
		return unknown(r, "id")
	}
	if kind == "template" && r["templatefilter"] == "" {
		return unknown(r, "templatefilter")
	}
	var items []fields
	for _, o := range c.all(kind) {
		if o.matches(r) {
			items = append(items, c.view(o))
		}
	}
	return page(key, items, r)
}

func (o *object) matches(r request) bool {
	for _, name := range []string{"id", "name", "type", "virtualmachineid", "ipaddress", "ipaddressid", "networkid", "associatednetworkid", "forvpc", "guestiptype"} {
		if r[name] != "" && r[name] != o.text(name) {
			return false
		}
	}
	for _, t := range r.entries("tags") {
		if o.tags[t["key"]] != t["value"] {
			return false
		}
	}
	if filter := r["templatefilter"]; filter == "selfexecutable" || filter == "featured" && o.fields["isfeatured"] != true {
		return false
	}
	return o.text("state") != "Destroyed" && strings.Contains(o.text("name"), r["keyword"])
}

func page(key string, items []fields, r request) fields {
	number, size := 1, pageSize
	if r["page"] != "" || r["pagesize"] != "" {
		number, size = r.number("page"), r.number("pagesize")
	}
	switch {
	case number < 1 || size < 1:
		return failure(431, `"page" and "pagesize" are required together`)
	case size > pageSize:
		return failure(431, "Page size can't exceed max allowed page size value: %d", pageSize)
	case (number-1)*size >= len(items):
		return fields{}
	}
	return fields{"count": len(items), key: items[(number-1)*size : min(number*size, len(items))]}
}
