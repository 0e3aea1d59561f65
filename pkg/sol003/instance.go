package sol003

import (
	"maps"
	"slices"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/sol013"
)

func instanceListing() sol013.Listing {
	return sol013.Listing{
		ExcludedByDefault: []string{"vnfConfigurableProperties", "vimConnectionInfo", "instantiatedVnfInfo", "metadata", "extensions"},
		Others: []string{
			"id", "vnfInstanceName", "vnfInstanceDescription", "vnfdId", "vnfProvider", "vnfProductName", "vnfSoftwareVersion",
			"vnfdVersion", "vnfPkgId", "instantiationState", "_links",
		},
	}
}

// instanceBody returns a VnfInstance.
func instanceBody(i *nfvv1.Instance, call sol013.Call) object {
	s, product, connections := secrets(i.GetSecretNames()), i.GetProduct(), object{}
	for id, given := range i.GetVimConnections() {
		connection := given.AsMap()
		stripConnection(connection)
		connections[id] = connection
	}
	body := present(object{
		"id": i.GetId(), "vnfInstanceName": i.GetName(), "vnfInstanceDescription": i.GetDescription(),
		"vnfConfigurableProperties": s.shown(i.GetConfigurableProperties()),
		"metadata":                  s.shown(i.GetMetadata()),
		"extensions":                s.shown(i.GetExtensions()),
		"vimConnectionInfo":         connectionsIn(call.Major, connections),
		"instantiationState":        "NOT_INSTANTIATED",
		"_links":                    instanceLinks(i, call),
	})
	maps.Copy(body, object{
		"vnfdId": product.GetVnfdId(), "vnfdVersion": product.GetVnfdVersion(), "vnfProvider": product.GetProvider(),
		"vnfProductName": product.GetName(), "vnfSoftwareVersion": product.GetSoftwareVersion(),
	})
	if call.Major == 1 {
		body["vnfPkgId"] = i.GetPackageId()
	}
	if i.GetShape() != nil {
		body["instantiationState"], body["instantiatedVnfInfo"] = "INSTANTIATED", instantiatedInfo(i, call.Major)
	}
	return body
}

func instanceLinks(i *nfvv1.Instance, call sol013.Call) object {
	self := baseOf(call).Instance(i.GetId())
	links := object{"self": sol013.Link(self)}
	for _, t := range tasks() {
		offered := i.GetShape() != nil
		switch t.operation {
		case nfvv1.Operation_OPERATION_INSTANTIATE:
			offered = !offered
		case nfvv1.Operation_OPERATION_SCALE:
			offered = offered && len(i.GetMaxLevels()) > 0
		default:
		}
		if offered {
			links[t.link] = sol013.Link(self + "/" + t.path)
		}
	}
	return links
}

func instantiatedInfo(i *nfvv1.Instance, major uint32) object {
	r := resourcesOf(i, major)
	info := present(object{
		"flavourId": i.GetShape().GetFlavour(), "vnfState": "STARTED", "scaleStatus": scaleInfo(i.GetShape().GetLevels()),
		"localizationLanguage":       i.GetLanguage(),
		"vnfcResourceInfo":           each(r.ofKind[nfvv1.ResourceKind_RESOURCE_KIND_COMPUTE], r.vnfc),
		"virtualLinkResourceInfo":    each(r.ofKind[nfvv1.ResourceKind_RESOURCE_KIND_LINK], r.virtualLink),
		"virtualStorageResourceInfo": each(r.ofKind[nfvv1.ResourceKind_RESOURCE_KIND_STORAGE], r.storage),
		"extVirtualLinkInfo":         each(i.GetExternalLinks(), r.externalLink),
		"extManagedVirtualLinkInfo":  each(i.GetManagedLinks(), r.managedLink),
	})
	info["extCpInfo"] = each(r.external, r.externalPoint)
	if i.GetStopped() {
		info["vnfState"] = "STOPPED"
	}
	if major > 1 && len(i.GetMaxLevels()) > 0 {
		info["maxScaleLevels"] = scaleInfo(i.GetMaxLevels())
	}
	return info
}

func scaleInfo(levels map[string]uint32) []object {
	return each(slices.Sorted(maps.Keys(levels)), func(aspect string) object {
		return object{"aspectId": aspect, "scaleLevel": levels[aspect]}
	})
}
