package nfvo

import (
	"cmp"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/sol003"
	"github.com/tutti-tosca/tutti/pkg/sol013"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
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
	Links      map[string]any       `json:"_links"`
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
	base := sol003.BaseOf(root, o.GetApi())
	request := grantRequest{
		Instance: instance.GetId(), Occurrence: o.GetId(), VNFD: instance.GetProduct().GetVnfdId(),
		Flavour:   cmp.Or(shape.GetFlavour(), instance.GetShape().GetFlavour()),
		Operation: vnfm.OperationName(o.GetOperation()),
		Links: map[string]any{
			"vnfInstance": sol013.Link(base.Instance(instance.GetId())),
			"vnfLcmOpOcc": sol013.Link(base.Occurrence(o.GetId())),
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
