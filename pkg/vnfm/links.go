package vnfm

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// connect adds a body's links to an instance that has a shape, and puts them into the shape.
func connect(instance *nfvv1.Instance, b body) {
	externals, manageds := b.each("extVirtualLinks"), b.each("extManagedVirtualLinks")
	named := checkLinks(externals, manageds)
	disconnect(instance, func(name string) bool { return named[name] })
	instance.ExternalLinks = withLinks(instance.GetExternalLinks(), externals)
	instance.ManagedLinks = withLinks(instance.GetManagedLinks(), manageds)
	external, managed := map[string]string{}, map[string]string{}
	for _, link := range instance.GetExternalLinks() {
		for _, point := range read(link).each("extCps") {
			external[point.text("cpdId")] = read(link).text("resourceId")
		}
	}
	for _, link := range instance.GetManagedLinks() {
		managed[LinkDescriptor(link)] = read(link).text("resourceId")
	}
	instance.Shape.ExternalNetworks, instance.Shape.ManagedNetworks = external, managed
}

// LinkDescriptor returns the VNFD's name for an ExtManagedVirtualLinkData, under either name that editions give the member.
func LinkDescriptor(managed *structpb.Struct) string {
	return cmp.Or(read(managed).text("vnfVirtualLinkDescId"), read(managed).text("virtualLinkDescId"))
}

// disconnect takes connection points and managed links, by their names in the VNFD, off their networks.
// An external link goes with its last point.
func disconnect(instance *nfvv1.Instance, chosen func(name string) bool) {
	instance.ManagedLinks = slices.DeleteFunc(instance.GetManagedLinks(), func(link *structpb.Struct) bool { return chosen(LinkDescriptor(link)) })
	var kept []*structpb.Struct
	for _, link := range instance.GetExternalLinks() {
		link = proto.CloneOf(link) // It may be part of a request.
		if points := link.GetFields()["extCps"].GetListValue(); len(points.GetValues()) > 0 {
			points.Values = slices.DeleteFunc(points.GetValues(), func(point *structpb.Value) bool {
				return chosen(read(point.GetStructValue()).text("cpdId"))
			})
			if len(points.GetValues()) == 0 {
				continue
			}
		}
		kept = append(kept, link)
	}
	instance.ExternalLinks = kept
}

// withLinks adds links in place of any with their ids.
func withLinks(links []*structpb.Struct, given []body) []*structpb.Struct {
	ids := map[string]bool{}
	for _, link := range given {
		id := link.needed("id")
		if ids[id] {
			link.complain("id", "is given twice")
		}
		ids[id] = true
	}
	links = slices.DeleteFunc(links, func(old *structpb.Struct) bool { return ids[read(old).text("id")] })
	for _, link := range given {
		links = append(links, link.source)
	}
	return links
}

// checkLinks returns the connection points and the virtual links that a body gives networks for.
func checkLinks(externals, manageds []body) map[string]bool {
	named := map[string]bool{}
	note := func(b body, member string) {
		name := b.needed(member)
		if named[name] {
			b.complain(member, "is given twice, and can have only one network")
		}
		named[name] = true
	}
	for _, link := range externals {
		link.needed("resourceId")
		link.require("extCps")
		for _, point := range link.each("extCps") {
			note(point, "cpdId")
			refuseFixed(point, point.member("cpConfig"))
		}
		refusePorts(link, "extLinkPorts")
	}
	for _, link := range manageds {
		link.needed("resourceId")
		if link.has("virtualLinkDescId") {
			note(link, "virtualLinkDescId")
		} else {
			note(link, "vnfVirtualLinkDescId")
		}
		refusePorts(link, "vnfLinkPort")
	}
	return named
}

func refusePorts(link body, name string) {
	if len(link.array(name)) > 0 {
		link.complain(name, "is not supported: the provider makes the ports")
	}
}

// refuseFixed complains of what a cpConfig, in either version's form, would dictate to the provider.
func refuseFixed(point body, config *structpb.Value) {
	for _, item := range config.GetListValue().GetValues() {
		refuseFixed(point, item)
	}
	fields := config.GetStructValue().GetFields()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if dictates(name, fields[name]) {
			point.complain("cpConfig", "has a "+name+" that is not supported: the provider makes the port, and chooses one IPv4 address for it")
		}
		refuseFixed(point, fields[name])
	}
}

// dictates reports whether a member within a cpConfig asks for more than any port has.
func dictates(name string, v *structpb.Value) bool {
	switch name {
	case "fixedAddresses", "addressRange", "macAddress", "linkPortId", "subnetId", "segmentationId":
		return !isNull(v)
	case "numDynamicAddresses":
		return v.GetNumberValue() > 1
	case "type":
		return v.GetStringValue() == "IPV6"
	}
	return false
}
