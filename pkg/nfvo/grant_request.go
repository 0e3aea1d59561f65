package nfvo

import (
	"cmp"
	"fmt"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// grantRequest is SOL003's GrantRequest.
type grantRequest struct {
	Instance   string               `json:"vnfInstanceId"`
	Occurrence string               `json:"vnfLcmOpOccId"`
	VNFD       string               `json:"vnfdId"`
	Flavour    string               `json:"flavourId,omitempty"`
	Operation  string               `json:"operation"`
	Automatic  bool                 `json:"isAutomaticInvocation"`
	Add        []resourceDefinition `json:"addResources,omitempty"`
	Remove     []resourceDefinition `json:"removeResources,omitempty"`
	Update     []resourceDefinition `json:"updateResources,omitempty"`
	Links      map[string]grantLink `json:"_links"`
}

type grantLink struct {
	Href string `json:"href"`
}

type resourceDefinition struct {
	ID       string         `json:"id"`
	Type     string         `json:"type"`
	VDU      string         `json:"vduId,omitempty"`
	Template string         `json:"resourceTemplateId"`
	Resource resourceHandle `json:"resource,omitzero"`
}

type resourceHandle struct {
	ID string `json:"resourceId"`
}

// newGrantRequest names resources rather than an instantiation level: SOL003 allows either, and every NFV orchestrator reads these.
func newGrantRequest(
	root string, instance *nfvv1.Instance, o *nfvv1.Occurrence, shape *modelv1.VnfShape, changes []*nfvv1.ResourceChange,
) grantRequest {
	api := fmt.Sprintf("%s/vnflcm/v%d", root, o.GetApi())
	request := grantRequest{
		Instance: instance.GetId(), Occurrence: o.GetId(), VNFD: instance.GetProduct().GetVnfdId(),
		Flavour:   cmp.Or(shape.GetFlavour(), instance.GetShape().GetFlavour()),
		Operation: strings.TrimPrefix(o.GetOperation().String(), "OPERATION_"),
		Links: map[string]grantLink{
			"vnfInstance": {api + "/vnf_instances/" + instance.GetId()},
			"vnfLcmOpOcc": {api + "/vnf_lcm_op_occs/" + o.GetId()},
		},
	}
	standing := map[string]string{}
	for _, resource := range instance.GetResources() {
		standing[resource.GetId()] = resource.GetResourceId()
	}
	for _, change := range changes {
		resource := change.GetResource()
		definition := defineResource(resource)
		if change.GetEffect() == nfvv1.Effect_EFFECT_ADDED {
			request.Add = append(request.Add, definition)
			continue
		}
		definition.Resource.ID = cmp.Or(standing[resource.GetId()], resource.GetResourceId())
		if change.GetEffect() == nfvv1.Effect_EFFECT_REMOVED {
			request.Remove = append(request.Remove, definition)
		} else {
			request.Update = append(request.Update, definition)
		}
	}
	return request
}

func defineResource(resource *nfvv1.Resource) resourceDefinition {
	definition := resourceDefinition{ID: resource.GetId(), Template: resource.GetTemplate()}
	switch resource.GetKind() {
	case nfvv1.ResourceKind_RESOURCE_KIND_LINK:
		definition.Type = "VL"
	case nfvv1.ResourceKind_RESOURCE_KIND_STORAGE:
		definition.Type = "STORAGE"
	case nfvv1.ResourceKind_RESOURCE_KIND_PORT:
		definition.Type = "LINKPORT"
	default:
		definition.Type, definition.VDU = "COMPUTE", resource.GetTemplate()
	}
	return definition
}
