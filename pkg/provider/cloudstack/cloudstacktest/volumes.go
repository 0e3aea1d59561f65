package cloudstacktest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The settings custom.diskoffering.size.min and .max, in GiB.
const leastCustomSize, mostCustomSize = 1, 1024

func listCapabilities(request) fields {
	return fields{"capability": fields{"customdiskofferingminsize": leastCustomSize, "customdiskofferingmaxsize": mostCustomSize}}
}

// Snapshot returns the ID of one whose volume had 5 GiB, by an offering that allows no other size.
func (c *Cloud) Snapshot() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.all("snapshot")[0].id()
}

// sizeBy returns the GiB that a request asks of an offering.
func sizeBy(offering *object, r request) (size int, failed fields) {
	if offering == nil {
		return 0, unknown(r, "diskofferingid")
	}
	if custom := offering.fields["iscustomized"] == true; custom != (r["size"] != "") {
		return 0, failure(431, "A size is required with a custom disk offering, and allowed with no other")
	}
	if size = offering.number("disksize") + r.number("size"); size < leastCustomSize || size > mostCustomSize {
		return 0, failure(431, "Volume size: %dGB is out of allowed range. Max: %d Min:%d", size, mostCustomSize, leastCustomSize)
	}
	return size, nil
}

func (c *Cloud) createVolume(r request) fields {
	offering := r["diskofferingid"]
	if r["snapshotid"] != "" {
		if failed := c.missing(r, "snapshot"); failed != nil {
			return failed
		}
		offering = c.get("snapshot", r["snapshotid"]).text("diskofferingid")
	}
	if failed := c.missing(r, "zone"); failed != nil {
		return failed
	}
	size, failed := sizeBy(c.get("diskoffering", offering), r)
	if failed == nil {
		failed = c.exceeds(map[string]int{"primary_storage": size})
	}
	if failed != nil {
		return failed
	}
	v := c.add(kindVolume, fields{"name": r["name"], "type": "DATADISK", "state": "Allocated", "size": size * gibibyte, "diskofferingid": offering})
	return c.begin(r, v, func() fields { return fields{"volume": c.view(v)} })
}

func (c *Cloud) resize(r request) fields {
	v := c.get(kindVolume, r["id"])
	if v == nil {
		return unknown(r, "id")
	}
	return c.begin(r, v, func() fields {
		offering := cmp.Or(r["diskofferingid"], v.text("diskofferingid"))
		size, failed := sizeBy(c.get("diskoffering", offering), r)
		if failed != nil {
			return failed
		}
		v.fields["size"], v.fields["diskofferingid"] = size*gibibyte, offering
		return fields{"volume": c.view(v)}
	})
}

func (c *Cloud) deleteVolume(r request) fields {
	v := c.get(kindVolume, r["id"])
	if v == nil {
		return unknown(r, "id")
	}
	if v.text("virtualmachineid") != "" {
		return failure(431, "Please specify a volume that is not attached to any VM.")
	}
	c.drop(v)
	return success()
}

func (c *Cloud) attach(r request) fields {
	v := c.get(kindVolume, r["id"])
	if v == nil {
		return unknown(r, "id")
	}
	return c.begin(r, v, func() fields {
		m := c.get(kindMachine, r["virtualmachineid"])
		if m == nil {
			return unknown(r, "virtualmachineid")
		}
		if v.text("virtualmachineid") != "" {
			return failure(530, "Please specify a volume that is not attached to any VM.")
		}
		device := 1
		for slices.ContainsFunc(c.where(kindVolume, "virtualmachineid", m.id()), func(o *object) bool { return o.fields["deviceid"] == device }) {
			device++
		}
		v.fields["virtualmachineid"], v.fields["deviceid"], v.fields["state"] = m.id(), device, "Ready"
		if c.options.Attached != nil {
			// KVM's agent makes a disk's serial number of its ID, and udev a link of that.
			c.hooks = append(c.hooks, func() {
				c.options.Attached(fmt.Sprintf("/dev/disk/by-id/virtio-%.20s", strings.ReplaceAll(v.id(), "-", "")))
			})
		}
		return fields{"volume": c.view(v)}
	})
}

func (c *Cloud) detach(r request) fields {
	v := c.get(kindVolume, r["id"])
	if v == nil {
		return unknown(r, "id")
	}
	return c.begin(r, v, func() fields {
		if v.text("virtualmachineid") == "" {
			return failure(530, "The specified volume is not attached to a VM.")
		}
		delete(v.fields, "virtualmachineid")
		return fields{"volume": c.view(v)}
	})
}
