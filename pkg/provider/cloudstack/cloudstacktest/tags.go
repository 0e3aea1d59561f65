package cloudstacktest

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

func (o *object) resourceType() string {
	return map[string]string{
		kindNetwork: "Network", kindMachine: "UserVm", kindVolume: "Volume", kindAddress: "PublicIpAddress",
		kindForward: "PortForwardingRule", kindIngress: "FirewallRule", kindEgress: "FirewallRule",
	}[o.kind]
}

func (o *object) tagViews() []fields {
	views := []fields{}
	for _, key := range slices.Sorted(maps.Keys(o.tags)) {
		views = append(views, fields{"key": key, "value": o.tags[key], "resourceid": o.id(), "resourcetype": o.resourceType()})
	}
	return views
}

func (c *Cloud) listTags(r request) fields {
	var items []fields
	for _, o := range c.objects {
		items = append(items, o.tagViews()...)
	}
	for _, name := range []string{"key", "value", "resourceid", "resourcetype"} {
		items = slices.DeleteFunc(items, func(t fields) bool { return r[name] != "" && t[name] != r[name] })
	}
	return page("tag", items, r)
}

// tagJob works on the object that a request names.
func (c *Cloud) tagJob(r request, work func(*object, []request) fields) fields {
	return c.begin(r, nil, func() fields {
		for _, o := range c.objects {
			if o.id() == r["resourceids"] && strings.EqualFold(o.resourceType(), r["resourcetype"]) {
				return work(o, r.entries("tags"))
			}
		}
		return failure(530, "Unable to find resource by id %s and type %s", r["resourceids"], r["resourcetype"])
	})
}

func (c *Cloud) createTags(r request) fields {
	return c.tagJob(r, func(o *object, tags []request) fields {
		for _, t := range tags {
			if t["value"] == "" || utf8.RuneCountInString(t["value"]) > 255 {
				return failure(530, "Value for the key %s is either null, empty or too long", t["key"])
			}
			if o.tags[t["key"]] != "" {
				return failure(530, "tag %s already on %s with id %s", t["key"], o.resourceType(), o.id())
			}
		}
		for _, t := range tags {
			o.tags[t["key"]] = t["value"]
		}
		return success()
	})
}

func (c *Cloud) deleteTags(r request) fields {
	return c.tagJob(r, func(o *object, tags []request) fields {
		before := len(o.tags)
		maps.DeleteFunc(o.tags, func(key, value string) bool {
			return len(tags) == 0 || slices.ContainsFunc(tags, func(t request) bool {
				return t["key"] == key && (t["value"] == "" || t["value"] == value)
			})
		})
		if len(o.tags) == before {
			return failure(530, "Unable to find any tags which conform to specified delete parameters.")
		}
		return success()
	})
}
