package vnfd

import (
	"cmp"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Resources lists the VNFCs, virtual links, storage and connection points of a lowered
// model, in its order. read gives an attribute's value at run time, and may be nil.
func Resources(model *modelv1.Model, read func(*modelv1.Reference) *modelv1.Value) []*nfvv1.Resource {
	s := survey{topology.New(model), read}
	var resources []*nfvv1.Resource
	for _, node := range model.GetNodes() {
		r := &nfvv1.Resource{Id: node.GetId(), Template: cmp.Or(node.GetProperties()[copyOf].GetText(), node.GetTemplate())}
		switch etsiAncestor(model.GetTypes().GetNode(), node.GetType()) {
		case vduType:
			r.Kind, r.ResourceId = nfvv1.ResourceKind_RESOURCE_KIND_COMPUTE, s.attribute(r.GetId(), "machine_id").GetText()
			r.Address = s.attribute(r.GetId(), "private_address").GetText()
		case linkType:
			r.Kind = nfvv1.ResourceKind_RESOURCE_KIND_LINK
			r.ResourceId = cmp.Or(s.attribute(r.GetId(), "network_id").GetText(), node.GetProperties()["network_id"].GetText())
		case storageType:
			s.describeStorage(r)
		case vduCpType, extCpType:
			s.describePort(r, node)
		default:
			continue
		}
		resources = append(resources, r)
	}
	return resources
}

// survey reads what providers have made of a model's nodes.
type survey struct {
	*topology.Graph
	read func(*modelv1.Reference) *modelv1.Value
}

func (s survey) attribute(id, name string) *modelv1.Value {
	if s.read == nil {
		return nil
	}
	return s.read(&modelv1.Reference{Owner: id, Name: name})
}

func (s survey) describeStorage(r *nfvv1.Resource) {
	r.Kind, r.ResourceId = nfvv1.ResourceKind_RESOURCE_KIND_STORAGE, s.attribute(r.GetId(), "volume_id").GetText()
	for _, relationship := range s.Incoming(r.GetId()) {
		if relationship.GetRequirement() == "local_storage" {
			r.Vnfc = relationship.GetSource()
		}
	}
}

func (s survey) describePort(r *nfvv1.Resource, port *modelv1.Node) {
	r.Kind = nfvv1.ResourceKind_RESOURCE_KIND_PORT
	for _, relationship := range s.Outgoing(r.GetId()) {
		switch target := s.Node(relationship.GetTarget()); {
		case relationship.GetRequirement() == "binding":
			r.Vnfc = target.GetId()
		case relationship.GetRequirement() == "link" && descends(s.Model().GetTypes().GetNode(), target.GetType(), linkType):
			r.Link = target.GetId()
		}
	}
	if r.GetLink() == "" {
		r.ExternalPoint = r.GetTemplate()
	}
	nic := value.Lookup(s.attribute(r.GetVnfc(), "ports"), topology.LocalName(port))
	r.ResourceId, r.Mac = value.Lookup(nic, "port_id").GetText(), value.Lookup(nic, "mac_address").GetText()
	r.Address = s.attribute(r.GetId(), "ip_address").GetText()
}
