package cloudstacktest

import "slices"

func (c *Cloud) createVolume(r request) fields {
	if r["snapshotid"] != "" {
		return unknown(r, "snapshotid")
	}
	if failed := c.missing(r, "zone", "diskoffering"); failed != nil {
		return failed
	}
	offering := c.get("diskoffering", r["diskofferingid"])
	size, _ := offering.fields["disksize"].(int)
	if custom := offering.fields["iscustomized"] == true; custom != (r["size"] != "") {
		return failure(431, "A size is required with a custom disk offering, and allowed with no other")
	}
	if size += r.number("size"); size < 1 || size > 1024 {
		return failure(431, "Volume size: %dGB is out of allowed range. Max: 1024 Min:1", size)
	}
	v := c.add(kindVolume, fields{"name": r["name"], "type": "DATADISK", "state": "Allocated", "size": size * gibibyte})
	return c.begin(r, v, func() fields { return fields{"volume": c.view(v)} })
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
