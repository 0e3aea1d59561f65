package sol003

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/sol013"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

func occurrenceListing() sol013.Listing {
	return sol013.Listing{
		ExcludedByDefault: []string{"operationParams", "error", "resourceChanges", "changedInfo", "changedExtConnectivity"},
		Optional:          []string{"warnings"},
		Others: []string{
			"id", "operationState", "stateEnteredTime", "startTime", "vnfInstanceId", "grantId", "operation",
			"isAutomaticInvocation", "isCancelPending", "cancelMode", "_links",
		},
	}
}

// occurrenceBody returns a VnfLcmOpOcc.
func occurrenceBody(o *nfvv1.Occurrence, call sol013.Call) object {
	body := present(object{
		"id": o.GetId(), "vnfInstanceId": o.GetInstance(), "grantId": o.GetGrant(),
		"operation":             vnfm.OperationName(o.GetOperation()),
		"operationState":        vnfm.StateName(o.GetState()),
		"startTime":             o.GetStarted().AsTime().Format(time.RFC3339),
		"stateEnteredTime":      o.GetEntered().AsTime().Format(time.RFC3339),
		"isAutomaticInvocation": false, "isCancelPending": o.GetCancelMode() != "", "cancelMode": o.GetCancelMode(),
		"resourceChanges": affected(o, call.Major), "changedInfo": changedInfo(o, call.Major), "_links": occurrenceLinks(o, call),
		"warnings": o.GetWarnings(),
	})
	body["operationParams"] = secrets(o.GetSecretNames()).shown(o.GetRequest())
	if o.GetError() != "" {
		body["error"] = sol013.Details(cmp.Or(int(o.GetErrorStatus()), http.StatusInternalServerError), o.GetError())
	}
	return body
}

func occurrenceLinks(o *nfvv1.Occurrence, call sol013.Call) object {
	self := baseOf(call).Occurrence(o.GetId())
	links := object{"self": sol013.Link(self), "vnfInstance": sol013.Link(baseOf(call).Instance(o.GetInstance()))}
	switch o.GetState() {
	case nfvv1.State_STATE_STARTING, nfvv1.State_STATE_PROCESSING, nfvv1.State_STATE_ROLLING_BACK:
		links["cancel"] = sol013.Link(self + "/cancel")
	case nfvv1.State_STATE_FAILED_TEMP:
		for _, name := range []string{"retry", "rollback", "fail"} {
			links[name] = sol013.Link(self + "/" + name)
		}
		if o.GetOperation() == nfvv1.Operation_OPERATION_TERMINATE {
			delete(links, "rollback")
		}
	default:
	}
	return links
}

// Changes returns the members of a notification that tell what an occurrence has changed:
// affectedVnfcs, affectedVirtualLinks, affectedVirtualStorages and changedInfo, where it has any.
func Changes(o *nfvv1.Occurrence, major uint32) map[string]any {
	changes := affected(o, major)
	changes["changedInfo"] = changedInfo(o, major)
	return present(changes)
}

func changedInfo(o *nfvv1.Occurrence, major uint32) object {
	info := secrets(o.GetSecretNames()).shown(o.GetChangedInfo())
	if connections, ok := info["vimConnectionInfo"]; ok {
		info["vimConnectionInfo"] = connectionsIn(major, connections)
	}
	return info
}

func affected(o *nfvv1.Occurrence, major uint32) object {
	var vnfcs, links, storages []object
	linkName := "vnfVirtualLinkDescId"
	if major == 1 {
		linkName = "virtualLinkDescId"
	}
	parts := partsOf(o.GetChanges())
	for _, change := range o.GetChanges() {
		r := change.GetResource()
		entry := func(template, resource string) object {
			return object{
				"id": r.GetId(), "changeType": strings.TrimPrefix(change.GetEffect().String(), "EFFECT_"),
				template: r.GetTemplate(), resource: handle(o.GetVimConnection(), r.GetResourceId()),
			}
		}
		switch r.GetKind() {
		case nfvv1.ResourceKind_RESOURCE_KIND_COMPUTE:
			vnfc := entry("vduId", "computeResource")
			for _, member := range []string{changedPorts, addedStorages, removedStorages} {
				vnfc[member] = parts[part{r.GetId(), member}]
			}
			vnfcs = append(vnfcs, present(vnfc))
		case nfvv1.ResourceKind_RESOURCE_KIND_LINK:
			links = append(links, entry(linkName, "networkResource"))
		case nfvv1.ResourceKind_RESOURCE_KIND_STORAGE:
			storages = append(storages, entry("virtualStorageDescId", "storageResource"))
		default:
		}
	}
	return present(object{"affectedVnfcs": vnfcs, "affectedVirtualLinks": links, "affectedVirtualStorages": storages})
}

// The members of an AffectedVnfc that list its parts.
const (
	changedPorts    = "affectedVnfcCpIds"
	addedStorages   = "addedStorageResourceIds"
	removedStorages = "removedStorageResourceIds"
)

type part struct{ vnfc, member string }

func partsOf(changes []*nfvv1.ResourceChange) map[part][]string {
	parts := map[part][]string{}
	for _, change := range changes {
		r := change.GetResource()
		at := part{vnfc: r.GetVnfc()}
		switch storage := r.GetKind() == nfvv1.ResourceKind_RESOURCE_KIND_STORAGE; {
		case r.GetKind() == nfvv1.ResourceKind_RESOURCE_KIND_PORT:
			at.member = changedPorts
		case storage && change.GetEffect() == nfvv1.Effect_EFFECT_ADDED:
			at.member = addedStorages
		case storage && change.GetEffect() == nfvv1.Effect_EFFECT_REMOVED:
			at.member = removedStorages
		default:
			continue
		}
		parts[at] = append(parts[at], r.GetId())
	}
	return parts
}
