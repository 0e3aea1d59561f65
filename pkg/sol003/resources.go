package sol003

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

// resources describes those of one instance.
type resources struct {
	major      uint32
	connection string
	ofKind     map[nfvv1.ResourceKind][]*nfvv1.Resource
	// ports and storages are by the id of their VNFC.
	ports, storages map[string][]*nfvv1.Resource
	external        []*nfvv1.Resource
	// configs has the id of each external connection point's first cpConfig.
	configs map[string]string
}

func resourcesOf(i *nfvv1.Instance, major uint32) resources {
	r := resources{
		major: major, connection: vnfm.Connection(i), ofKind: map[nfvv1.ResourceKind][]*nfvv1.Resource{},
		ports: map[string][]*nfvv1.Resource{}, storages: map[string][]*nfvv1.Resource{}, configs: map[string]string{},
	}
	for _, one := range i.GetResources() {
		r.ofKind[one.GetKind()] = append(r.ofKind[one.GetKind()], one)
		switch vnfc := one.GetVnfc(); one.GetKind() {
		case nfvv1.ResourceKind_RESOURCE_KIND_PORT:
			r.ports[vnfc] = append(r.ports[vnfc], one)
		case nfvv1.ResourceKind_RESOURCE_KIND_STORAGE:
			r.storages[vnfc] = append(r.storages[vnfc], one)
		default:
		}
		if one.GetExternalPoint() != "" {
			r.external = append(r.external, one)
		}
	}
	for _, given := range i.GetExternalLinks() {
		for _, point := range given.GetFields()["extCps"].GetListValue().GetValues() {
			if configs := configsOf(point); len(configs) > 0 {
				r.configs[text(point.GetStructValue(), "cpdId")] = slices.Min(slices.Collect(maps.Keys(configs)))
			}
		}
	}
	return r
}

func text(s *structpb.Struct, name string) string { return s.GetFields()[name].GetStringValue() }

// configsOf returns a VnfExtCpData's cpConfig as version 2's map.
func configsOf(point *structpb.Value) object {
	given := point.GetStructValue().GetFields()["cpConfig"]
	configs := given.GetStructValue().AsMap()
	for i, config := range given.GetListValue().AsSlice() {
		configs[strconv.Itoa(i)] = config
	}
	secrets{}.hide(configs)
	return configs
}

// handle returns a ResourceHandle.
func handle(connection, resourceID string) object {
	h := present(object{"vimConnectionId": connection})
	h["resourceId"] = resourceID
	return h
}

func (r resources) givenHandle(given *structpb.Struct) object {
	h := handle(cmp.Or(text(given, "vimConnectionId"), r.connection), text(given, "resourceId"))
	maps.Copy(h, present(object{"resourceProviderId": text(given, "resourceProviderId")}))
	return h
}

func (r resources) vnfc(c *nfvv1.Resource) object {
	return present(object{
		"id": c.GetId(), "vduId": c.GetTemplate(), "computeResource": handle(r.connection, c.GetResourceId()),
		"storageResourceIds": each(r.storages[c.GetId()], (*nfvv1.Resource).GetId),
		"vnfcCpInfo": each(r.ports[c.GetId()], func(port *nfvv1.Resource) object {
			return present(object{"id": port.GetId(), "cpdId": port.GetTemplate(), "vnfExtCpId": externalID(port), "cpProtocolInfo": protocols(port)})
		}),
	})
}

func externalID(port *nfvv1.Resource) string {
	if port.GetExternalPoint() == "" {
		return ""
	}
	return "ext-" + port.GetId()
}

func protocols(port *nfvv1.Resource) []object {
	addresses := present(object{"macAddress": port.GetMac()})
	if address := port.GetAddress(); address != "" {
		family := "IPV4"
		if strings.Contains(address, ":") {
			family = "IPV6"
		}
		addresses["ipAddresses"] = []object{{"type": family, "addresses": []string{address}, "isDynamic": true}}
	}
	return []object{present(object{"layerProtocol": "IP_OVER_ETHERNET", "ipOverEthernet": addresses})}
}

func (r resources) externalPoint(port *nfvv1.Resource) object {
	name := port.GetExternalPoint()
	info := object{"id": externalID(port), "cpdId": name, "cpProtocolInfo": protocols(port), "associatedVnfcCpId": port.GetId()}
	if r.major > 1 {
		info["cpConfigId"] = cmp.Or(r.configs[name], name)
	}
	return info
}

func (r resources) virtualLink(l *nfvv1.Resource) object {
	return object{"id": l.GetId(), "vnfVirtualLinkDescId": l.GetTemplate(), "networkResource": handle(r.connection, l.GetResourceId())}
}

func (r resources) storage(s *nfvv1.Resource) object {
	return object{"id": s.GetId(), "virtualStorageDescId": s.GetTemplate(), "storageResource": handle(r.connection, s.GetResourceId())}
}

func (r resources) externalLink(given *structpb.Struct) object {
	info := object{"id": text(given, "id"), "resourceHandle": r.givenHandle(given)}
	if r.major > 1 {
		info["currentVnfExtCpData"] = each(given.GetFields()["extCps"].GetListValue().GetValues(), func(point *structpb.Value) object {
			return present(object{"cpdId": text(point.GetStructValue(), "cpdId"), "cpConfig": configsOf(point)})
		})
	}
	return info
}

func (r resources) managedLink(given *structpb.Struct) object {
	return object{
		"id": text(given, "id"), "networkResource": r.givenHandle(given),
		"vnfVirtualLinkDescId": vnfm.LinkDescriptor(given),
	}
}
