package plan

import (
	"cmp"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func (p *planner) isContainer(node *modelv1.Node) bool {
	return p.topology.Is(node, normative.ContainerApplication)
}

func (p *planner) isRuntime(node *modelv1.Node) bool {
	return p.topology.Is(node, normative.ContainerRuntime)
}

// outsideContainer returns the node from which an operation's agent is sought.
// That is from itself, unless its hosting chain ends at a container: no agent
// runs in one, so it is then the container's runtime.
func (p *planner) outsideContainer(from *modelv1.Node) *modelv1.Node {
	if base := p.bases[from.GetId()]; p.isContainer(base) {
		return cmp.Or(p.topology.Host(base.GetId()), base)
	}
	return from
}

// runtimeQueue returns the queue of a runtime with no Compute under it.
func runtimeQueue(runtime *modelv1.Node) address.Queue {
	return address.Queue{Runtime: cmp.Or(runtime.GetProperties()["runtime_name"].GetText(), address.LocalRuntime.Runtime)}
}

// enterContainer moves a script into the container at which its hosting chain
// ends, if there is one. The placement so far is that of the container's runtime.
func (p *planner) enterContainer(v *vertex, from *modelv1.Node, placement *modelv1.Placement, diagnostics *diag.List) {
	container := p.bases[from.GetId()]
	implementation := v.action.operation.GetImplementation()
	if !p.isContainer(container) || implementation.GetOperationHost() == "ORCHESTRATOR" {
		return
	}
	at := cmp.Or(v.action.at(), v.node.GetRange())
	switch {
	case v.action.stages():
		p.refuseStagingInContainer(v.node, diagnostics)
		return
	case v.action.isBuiltIn() && v.action.iface == dockerInterface:
		if container != from || p.isContainer(p.bases[p.outsideContainer(from).GetId()]) && p.topology.Host(from.GetId()) != nil {
			diagnostics.Errorf(diag.Unsupported, at, "%s is hosted in a container, and Docker within Docker is not supported", v.subject())
		}
		return
	case isOutside(container):
		diagnostics.Errorf(diag.Unsupported, at, "%s of %s would run in %q from the inventory, and scripts run only in a deployment's own containers",
			v.action, v.subject(), container.GetOrigin().GetResource())
	case dockerKind(p.topology, container) == "":
		diagnostics.Errorf(diag.InvalidContainer, at, "%s of %s would run in container %q, which has no image", v.action, v.subject(), container.GetTemplate()).
			Relatedf(container.GetRange(), "the hosting chain ends here").Hintf("give it an artifact of type %s", normative.DockerImage)
	}
	placement.Container = container.GetId()
	if placement.GetQueue() != nil && implementation.GetOperationHost() == "" {
		placement.Rule = modelv1.PlacementRule_PLACEMENT_RULE_HOSTING_CHAIN
	}
}

// checkDocker makes sure that Docker can make each of its nodes as the template describes it.
func (p *planner) checkDocker() {
	for _, node := range p.model.GetNodes() {
		if isOutside(node) {
			continue
		}
		switch dockerKind(p.topology, node) {
		case "container":
			p.checkImage(node)
			p.checkExposure(node)
		case "network":
			p.warnOfIgnored(node, "start_ip", "end_ip", "segmentation_id", "network_type", "physical_network")
			if version := node.GetProperties()["ip_version"]; version.GetInteger() == 6 {
				p.diagnostics.Errorf(diag.Unsupported, cmp.Or(version.GetRange(), node.GetRange()), "a Docker network with IPv6 is not supported")
			}
		case "volume":
			p.warnOfIgnored(node, "snapshot_id")
			if node.GetProperties()["size"].GetScalar().GetMagnitude() > 0 {
				p.warnOfIgnored(node, "size")
			}
		case "runtime":
			if name := node.GetProperties()["runtime_name"]; !value.Known(name) {
				p.diagnostics.Errorf(diag.Unsupported, cmp.Or(name.GetRange(), node.GetRange()), "a runtime_name that is known only at run time is not supported")
			}
		}
	}
}

func (p *planner) warnOfIgnored(node *modelv1.Node, properties ...string) {
	for _, name := range properties {
		if given := node.GetProperties()[name]; !value.IsNull(given) {
			p.diagnostics.Warnf(diag.Unsupported, cmp.Or(given.GetRange(), node.GetRange()), "property %q of node %q has no effect in Docker", name, node.GetTemplate())
		}
	}
}

func (p *planner) checkImage(node *modelv1.Node) {
	image := imageOf(p.topology, node)
	named := p.topology.Is(node, normative.DockerContainer) && !value.IsNull(node.GetProperties()["image"])
	switch {
	case image == nil && !named:
		p.diagnostics.Errorf(diag.InvalidContainer, node.GetRange(), "container %q has no image", node.GetTemplate()).
			Hintf("name one in its property image, or give it an artifact of type %s", normative.DockerImage)
	case image != nil && named, len(imagesOf(p.topology, node)) > 1:
		p.diagnostics.Errorf(diag.InvalidContainer, node.GetRange(), "container %q has more than one image", node.GetTemplate())
	case p.model.GetRepositories()[image.GetRepository()].GetCredential() != nil:
		p.diagnostics.Errorf(diag.Unsupported, cmp.Or(image.GetRange(), node.GetRange()), "pulling an image with a repository's credential is not supported").
			Hintf("pull it in one of the runtime's operations, and name it in the container's property image")
	case image.GetRepository() != "" && image.GetChecksum() != "":
		p.diagnostics.Errorf(diag.Unsupported, cmp.Or(image.GetRange(), node.GetRange()), "the checksum of an image from a repository cannot be verified").
			Hintf("name the image by its digest: NAME@sha256:DIGEST")
	}
}

// checkExposure keeps secrets out of what Docker shows to every user of the host, or keeps in an image.
func (p *planner) checkExposure(node *modelv1.Node) {
	if !p.topology.Is(node, normative.DockerContainer) {
		return
	}
	for _, name := range []string{"entrypoint", "command", "build_arguments"} {
		if given := node.GetProperties()[name]; value.Sensitive(given) {
			p.diagnostics.Errorf(diag.InvalidContainer, cmp.Or(given.GetRange(), node.GetRange()),
				"property %q of container %q holds a secret, which Docker would show in clear text", name, node.GetTemplate()).
				Hintf("pass it in environment, or to a script")
		}
	}
}
