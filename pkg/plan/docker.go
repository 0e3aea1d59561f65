package plan

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const (
	// DockerRunner is the runner of the built-in operations of Docker's objects.
	// Its input "action" says which, such as "create container".
	DockerRunner = "docker"
	// dockerInterface is what those operations are listed under.
	dockerInterface = "Docker"
)

// dockerAction returns a node's built-in "create", "delete", "check" or "read", if it has one.
func (p *planner) dockerAction(node *modelv1.Node, name string) action {
	if operation := dockerOperation(p.topology, node, name); operation != nil {
		return action{dockerInterface, name, operation}
	}
	return action{}
}

func dockerOperation(g *topology.Graph, node *modelv1.Node, name string) *modelv1.Operation {
	kind := dockerKind(g, node)
	if !hasDockerOperation(node, kind, name) {
		return nil
	}
	inputs := map[string]*modelv1.Value{"action": value.Text(name + " " + kind)}
	var attributes []string
	switch {
	case name == "delete":
	case kind == "runtime":
		attributes = []string{"engine_version"}
	case kind == "network":
		attributes = []string{"network_id", "network_name", "cidr", "gateway_ip"}
		copyProperties(inputs, node, "network_id", "network_name", "cidr", "gateway_ip", "internal")
	case kind == "volume":
		attributes = []string{"volume_id"}
		copyProperties(inputs, node, "volume_id", "name")
	case g.Is(node, normative.DockerContainer):
		attributes = []string{"container_id", "private_address", "published_ports"}
		copyProperties(inputs, node, "image", "dockerfile", "build_arguments", "entrypoint", "command", "environment", "ports", "restart", "init")
		size := node.GetCapabilities()["host"].GetProperties()
		inputs["num_cpus"], inputs["mem_size"] = size["num_cpus"], size["mem_size"]
		fallthrough
	default:
		describeContainer(g, node, inputs)
	}
	operation := builtInOperation(DockerRunner, node, inputs, attributes...)
	if image := imageOf(g, node); inputs["image_path"] != nil {
		operation.Implementation.Dependencies = []*modelv1.Artifact{image}
	}
	return operation
}

func hasDockerOperation(node *modelv1.Node, kind, name string) bool {
	switch {
	case kind == "runtime":
		return name == "check"
	case topology.IsObserved(node):
		return name == readOperation && (kind == "network" || kind == "volume")
	}
	return kind != "" && (name == "create" || name == "delete")
}

// dockerKind says which of Docker's objects a node is, if any.
func dockerKind(g *topology.Graph, node *modelv1.Node) string {
	switch {
	case node.GetSubstitute() != nil:
		return ""
	case g.Is(node, normative.ContainerApplication):
		if g.Is(node, normative.DockerContainer) || imageOf(g, node) != nil {
			return "container"
		}
	case g.Is(node, normative.DockerRuntime):
		return "runtime"
	case g.Is(node, normative.DockerNetwork):
		return "network"
	case g.Is(node, normative.DockerVolume):
		return "volume"
	}
	return ""
}

func copyProperties(inputs map[string]*modelv1.Value, node *modelv1.Node, names ...string) {
	for _, name := range names {
		inputs[name] = node.GetProperties()[name]
	}
}

// describeContainer adds the inputs that come from a container's artifacts and relationships.
func describeContainer(g *topology.Graph, node *modelv1.Node, inputs map[string]*modelv1.Value) {
	if image := imageOf(g, node); image.GetRepository() != "" {
		inputs["image"] = value.Text(image.GetFile())
		if at, err := url.Parse(g.Model().GetRepositories()[image.GetRepository()].GetUrl()); err == nil {
			inputs["registry"] = value.Text(path.Join(at.Host, at.Path))
		}
	} else if image != nil {
		inputs["image_path"] = value.Text(image.GetFile())
	}
	if create := imageOperation(g, node); create != nil {
		var entries []*modelv1.Entry
		for _, name := range slices.Sorted(maps.Keys(create.GetInputs())) {
			input := create.GetInputs()[name]
			if given := cmp.Or(input.GetValue(), input.GetDefault()); given != nil {
				entries = append(entries, value.Entry(name, given))
			}
		}
		inputs["create_inputs"] = value.Map(entries...)
	}
	var networks, mounts []*modelv1.Value
	for _, r := range g.Outgoing(node.GetId()) {
		switch target := g.Node(r.GetTarget()); {
		case r.GetRequirement() == "network" && g.Is(target, normative.DockerNetwork):
			networks = append(networks, attributeValue(target, "network_id"))
		case r.GetProperties()["location"] != nil && g.Is(target, normative.DockerVolume):
			mounts = append(mounts, value.Map(
				value.Entry("volume", attributeValue(target, "volume_id")),
				value.Entry("location", r.GetProperties()["location"]),
				value.Entry("read_only", value.OrNull(r.GetProperties()["read_only"]))))
		}
	}
	inputs["networks"], inputs["mounts"] = value.List(networks...), value.List(mounts...)
}

func isDockerImage(g *topology.Graph, artifact *modelv1.Artifact) bool {
	return schema.Derives(g.Model().GetTypes().GetArtifact(), artifact.GetType(), normative.DockerImage)
}

// imageOperation returns a container's create if an image implements it, as in
// the standard's example of containers. Its inputs are the container's environment.
func imageOperation(g *topology.Graph, node *modelv1.Node) *modelv1.Operation {
	create := node.GetInterfaces()[nodeInterface].GetOperations()["create"]
	if create == nil || !g.Is(node, normative.ContainerApplication) || !isDockerImage(g, create.GetImplementation().GetPrimary()) {
		return nil
	}
	return create
}

// imageOf returns the artifact that a container starts from, or nil.
func imageOf(g *topology.Graph, node *modelv1.Node) *modelv1.Artifact {
	if create := imageOperation(g, node); create != nil {
		return create.GetImplementation().GetPrimary()
	}
	if images := imagesOf(g, node); len(images) > 0 {
		return images[0]
	}
	return nil
}

func imagesOf(g *topology.Graph, node *modelv1.Node) (images []*modelv1.Artifact) {
	for _, name := range slices.Sorted(maps.Keys(node.GetArtifacts())) {
		if artifact := node.GetArtifacts()[name]; isDockerImage(g, artifact) {
			images = append(images, artifact)
		}
	}
	return images
}
