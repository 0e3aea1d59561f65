package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// The providers of machines for Compute nodes.
const (
	// ComputeLocal is the machine of the local agent.
	ComputeLocal = "local"
	// ComputeDocker is the kind of provider whose machines are containers. Embedded, it needs no account.
	ComputeDocker = "docker"
	// ComputeInventory gives each node an enrolled host that fits it.
	ComputeInventory = "inventory"
	// computeHost is an enrolled host, whose agent is the user's to start.
	computeHost = "host"
)

const (
	waysToBack = "use --compute local to run its operations on this machine, --compute docker for a container, --compute inventory for an enrolled host, --compute PROVIDER for a cloud, or --host NODE=HOST"
	vmImage    = "tosca.artifacts.Deployment.Image.VM"
)

// backComputes puts a machine behind each Compute node: its scripts never fall
// back to the user's own. It also gives providers the other nodes that they make.
func (p *planner) backComputes() {
	if account := DefaultAccount(p.options); account != "" && !p.checkAccount(account, nil) {
		return
	}
	p.serveAll()
	names := map[string]bool{}
	for _, node := range p.model.GetNodes() {
		if p.ownsCompute(node) {
			names[node.GetId()], names[node.GetTemplate()] = true, true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.options.GetHosts())) {
		if !names[name] {
			finding := p.diagnostics.Errorf(diag.UnknownCompute, nil, "--host names %q, which is not a Compute node of the template", name)
			if near, ok := diag.Nearest(name, maps.Keys(names)); ok {
				finding.Hintf("did you mean %q?", near)
			}
		}
	}
	p.checkCloud()
}

func (p *planner) serveAll() {
	for _, node := range p.model.GetNodes() {
		if backing := p.serve(node); backing != nil {
			p.backings[node.GetId()] = backing
		}
	}
}

// back decides for one node. The first way that applies is taken.
func (p *planner) back(node *modelv1.Node) *modelv1.Backing {
	local := &modelv1.Backing{Provider: ComputeLocal, Host: address.LocalHost.Host}
	host := cmp.Or(p.namedHost(node), p.options.GetTenancies()[node.GetId()].GetHost())
	create := p.nodeAction(node, "create")
	here, elsewhere := assignedAddresses(node)
	switch {
	case host == local.GetHost():
		return local
	case host != "" && p.options.GetEmbedded():
		p.diagnostics.Errorf(diag.UnbackedCompute, node.GetRange(), "Compute node %q is given the host %q, whose agent has no server to dial", node.GetTemplate(), host).
			Hintf("use --server; without one, the only host is %q", local.GetHost())
	case host != "":
		return &modelv1.Backing{Provider: computeHost, Host: host, Reason: p.options.GetTenancies()[node.GetId()].GetReason()}
	case p.namedAccount(node) != "" && !topology.IsObserved(node):
		return p.backByProvider(node, p.namedAccount(node))
	case makesMachine(create, node):
		return p.backByAddress(node)
	case p.options.GetCompute() == ComputeLocal:
		return local
	case DefaultAccount(p.options) != "" && !topology.IsObserved(node):
		return p.backByProvider(node, DefaultAccount(p.options))
	case elsewhere:
		return p.backByAddress(node)
	case here && p.options.GetEmbedded():
		return local
	default:
		p.diagnostics.Errorf(diag.UnbackedCompute, node.GetRange(), "nothing backs Compute node %q", node.GetTemplate()).Hintf(waysToBack)
	}
	return nil
}

// assignedAddresses reports whether the template gives a node this machine's
// address, and whether it gives any other.
func assignedAddresses(node *modelv1.Node) (here, elsewhere bool) {
	for _, name := range addressAttributes() {
		switch assigned := node.GetAttributes()[name]; {
		case isLocalAddress(assigned):
			here = true
		case assigned.GetText() != "", value.IsStub(assigned):
			elsewhere = true
		}
	}
	return here, elsewhere
}

// imageOf returns the image of a node's machine, or "" where its property or its os capability names it.
func (p *planner) imageOf(node *modelv1.Node, backing *modelv1.Backing) string {
	var image string
	property := cloudProperty(p.topology, node, "image")
	named, isContainer := property.GetText() != "" || value.IsStub(property), backing.GetKind() == ComputeDocker
	foreign, backer := normative.DockerImage, "a virtual machine"
	if isContainer {
		foreign, backer = vmImage, "a container"
	}
	for _, name := range slices.Sorted(maps.Keys(node.GetArtifacts())) {
		artifact := node.GetArtifacts()[name]
		isFile := func(file *modelv1.File) bool { return file.GetPath() == artifact.GetFile() }
		switch at := cmp.Or(artifact.GetRange(), node.GetRange()); {
		case !p.isImage(artifact):
		case schema.Derives(p.model.GetTypes().GetArtifact(), artifact.GetType(), foreign):
			p.diagnostics.Warnf(diag.ComputeMismatch, at, "the image %q is not used, because %s backs Compute node %q", name, backer, node.GetTemplate())
		case named:
			p.diagnostics.Warnf(diag.ComputeMismatch, at, "the image %q is not used, because Compute node %q names another in its property image", name, node.GetTemplate())
		case image != "":
			p.diagnostics.Errorf(diag.UnbackedCompute, at, "Compute node %q has more than one image", node.GetTemplate())
		case artifact.GetRepository() != "" || slices.ContainsFunc(p.pkg.GetFiles(), isFile):
			p.diagnostics.Errorf(diag.Unsupported, at, "the image of a Compute node cannot come from a repository or from the package").
				Hintf("give as its file the name by which the provider knows it")
			fallthrough
		default:
			image = artifact.GetFile()
		}
	}
	if named {
		return ""
	}
	image = cmp.Or(image, p.options.GetComputeImage())
	// An account that has been configured may have an image of its own.
	if image == "" && value.IsNull(node.GetCapabilities()["os"].GetProperties()["distribution"]) && backing.GetAccount() == ComputeDocker && p.options.GetEmbedded() {
		p.diagnostics.Errorf(diag.UnbackedCompute, node.GetRange(), "nothing names an image for the container of Compute node %q", node.GetTemplate()).
			Hintf("use --compute-image, or give the node an image artifact, or a distribution in its os capability")
	}
	return image
}
