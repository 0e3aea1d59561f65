package plan

import (
	"fmt"
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// request is a provider's operation in the making. Package cloud reads its inputs.
// A change to any of them replaces the node.
type request struct {
	graph   *topology.Graph
	node    *modelv1.Node
	backing *modelv1.Backing
	inputs  map[string]*modelv1.Value
	// outputs has the attribute that each one sets.
	outputs map[string]*modelv1.Value
}

func newRequest(g *topology.Graph, node *modelv1.Node, backing *modelv1.Backing, action string) request {
	inputs := map[string]*modelv1.Value{"action": value.Text(action), "provider": value.Text(backing.GetAccount())}
	return request{g, node, backing, inputs, map[string]*modelv1.Value{}}
}

func (r request) sets(attributes ...string) {
	for _, name := range attributes {
		r.outputs[name] = attributeValue(r.node, name)
	}
}

func (r request) operation() *modelv1.Operation {
	operation := builtInOperation(ProviderRunner, r.node, r.inputs)
	for name, attribute := range r.outputs {
		operation.Outputs[name] = &modelv1.Definition{Mapping: attribute}
	}
	return operation
}

// providerOperation is made anew from the model, since a plan holds none of its values.
func providerOperation(g *topology.Graph, node *modelv1.Node, backing *modelv1.Backing, name string) *modelv1.Operation {
	object, verb := objectOf(g, node), name
	if name == awaitAgent {
		verb = "await"
	}
	r := newRequest(g, node, backing, verb+" "+object)
	if object == objectMachine {
		r.inputs["host"] = value.Text(backing.GetHost())
	}
	if name == "create" || name == readOperation || name == powerOn {
		r.describe(object)
	}
	return r.operation()
}

func (r request) describe(object string) {
	switch object {
	case objectMachine:
		r.describeMachine()
		r.describeNICs()
	case objectPort:
		r.inputs["machine"], r.inputs["nic"] = value.Text(machineOf(r.graph, r.node).GetId()), value.Int(int64(nicIndex(r.graph, r.node)))
		r.sets("ip_address")
	case objectNetwork:
		copyProperties(r.inputs, r.node, "network_id", "network_name", "cidr", "gateway_ip")
		r.sets("network_id", "network_name", "cidr", "gateway_ip")
	case objectVolume:
		copyProperties(r.inputs, r.node, "volume_id", "snapshot_id", "size")
		r.sets("volume_id")
	case objectAddress:
		r.inputs["network_id"] = networkID(targetOf(r.graph, r.node, "network"))
		r.sets("ip_address", "address_id")
	case objectForwarding:
		copyProperties(r.inputs, r.node, "protocol", "public_port", "private_port")
		r.dependsOn("public_ip", "address_id")
		r.outputs["machine_address"] = attributeValue(r.dependsOn("machine", "private_address"), "public_address")
		r.sets("public_address", "public_port")
	case objectRule:
		copyProperties(r.inputs, r.node, "protocol", "port", "last_port", "sources")
		r.dependsOn("public_ip", "address_id")
	}
}

// dependsOn names a requirement's target, and reads an attribute of it, so that the node is replaced together with it.
func (r request) dependsOn(requirement, attribute string) *modelv1.Node {
	target := targetOf(r.graph, r.node, requirement)
	r.inputs[requirement], r.inputs[attribute] = value.Text(target.GetId()), attributeValue(target, attribute)
	return target
}

// networkID is null for no network, which stands for the default one.
func networkID(network *modelv1.Node) *modelv1.Value {
	if network == nil {
		return value.Null()
	}
	return attributeValue(network, "network_id")
}

func (r request) describeMachine() {
	system, size := r.node.GetCapabilities()["os"].GetProperties(), r.node.GetCapabilities()["host"].GetProperties()
	maps.Copy(r.inputs, map[string]*modelv1.Value{
		"num_cpus": size["num_cpus"], "mem_size": size["mem_size"],
		"architecture": system["architecture"], "distribution": system["distribution"], "version": system["version"],
		"image": cloudProperty(r.graph, r.node, "image"),
	})
	if image := r.inputs["image"]; value.Known(image) && image.GetText() == "" {
		r.inputs["image"] = value.Text(r.backing.GetImage())
	}
	r.sets("private_address", "networks", "ports")
	if r.graph.Model().GetTypes().GetNode()[r.node.GetType()].GetAttributes()["machine_id"] != nil {
		r.sets("machine_id")
	}
	if !isForwardedTo(r.graph, r.node) {
		r.sets("public_address")
	}
	if r.backing.GetKind() != ComputeDocker {
		r.inputs["size"], r.inputs["disk_size"] = cloudProperty(r.graph, r.node, "size"), size["disk_size"]
		return
	}
	// A container can gain neither of these once it exists.
	var volumes []*modelv1.Value
	for _, attachment := range r.graph.Outgoing(r.node.GetId()) {
		if volume := r.graph.Node(attachment.GetTarget()); isAttachment(r.graph, attachment) && slices.Contains(r.backing.GetVolumes(), volume.GetId()) {
			volumes = append(volumes, value.Map(
				value.Entry("volume_id", attributeValue(volume, "volume_id")),
				value.Entry("location", value.OrNull(attachment.GetProperties()["location"]))))
		}
	}
	r.inputs["volumes"], r.inputs["engine"] = value.List(volumes...), value.Bool(hostsRuntime(r.graph, r.node))
}

func hostsRuntime(g *topology.Graph, machine *modelv1.Node) bool {
	seen := map[*modelv1.Node]bool{machine: true}
	for queue := []*modelv1.Node{machine}; len(queue) > 0; queue = queue[1:] {
		for _, r := range g.Incoming(queue[0].GetId()) {
			if hosted := g.Node(r.GetSource()); g.Host(hosted.GetId()) == queue[0] && !seen[hosted] {
				if g.Is(hosted, normative.ContainerRuntime) {
					return true
				}
				seen[hosted], queue = true, append(queue, hosted)
			}
		}
	}
	return false
}

// portNames is the input that gives the keys of a machine's attribute "ports".
const portNames = "port_names"

func (r request) describeNICs() {
	var nics, names []*modelv1.Value
	ports := nicsOf(r.graph, r.node)
	for i, port := range ports {
		nics = append(nics, value.Map(
			value.Entry("network_id", networkID(targetOf(r.graph, port, "link"))),
			value.Entry("ip_address", value.OrNull(port.GetProperties()["ip_address"]))))
		names = append(names, value.Text(topology.LocalName(port)))
		r.outputs[fmt.Sprint("nic_", i)] = attributeValue(port, "ip_address")
	}
	if len(ports) == 1 && targetOf(r.graph, ports[0], "link") == nil && value.IsNull(ports[0].GetProperties()["ip_address"]) {
		nics = nil // It is the one that any machine has.
	}
	r.inputs["nics"], r.inputs[portNames] = value.List(nics...), value.List(names...)
}

func isAttachment(g *topology.Graph, r *modelv1.Relationship) bool {
	return schema.Derives(g.Model().GetTypes().GetRelationship(), r.GetType(), normative.AttachesTo) &&
		objectOf(g, g.Node(r.GetSource())) == objectMachine && objectOf(g, g.Node(r.GetTarget())) == objectVolume
}

// attachmentOperation returns the built-in add_target or remove_target of an AttachesTo.
func attachmentOperation(g *topology.Graph, attachment *modelv1.Relationship, backing *modelv1.Backing, name string) *modelv1.Operation {
	r := newRequest(g, g.Node(attachment.GetSource()), backing, "detach volume")
	r.inputs["machine"], r.inputs["volume_id"] = value.Text(attachment.GetSource()), attributeValue(g.Node(attachment.GetTarget()), "volume_id")
	if name == "add_target" {
		r.inputs["action"] = value.Text("attach volume")
		r.outputs["device"] = value.Ref(&modelv1.Reference{Owner: attachment.GetId(), Name: "device"})
	}
	return r.operation()
}
