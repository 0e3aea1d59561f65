package plan

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// The providers of machines for Compute nodes.
const (
	// ComputeLocal is the machine of the local agent.
	ComputeLocal = "local"
	// ComputeDocker makes a container for each node.
	ComputeDocker = "docker"
	// ComputeInventory gives each node an enrolled host that fits it.
	ComputeInventory = "inventory"
	// computeHost is an enrolled host, whose agent is the user's to start.
	computeHost = "host"
)

const (
	waysToBack = "use --compute local to run its operations on this machine, --compute docker for a container, --compute inventory for an enrolled host, or --host NODE=HOST"
	vmImage    = "tosca.artifacts.Deployment.Image.VM"
)

// backComputes puts a machine behind each Compute node: its scripts never fall
// back to the user's own.
func (p *planner) backComputes() {
	switch option := p.options.GetCompute(); {
	case option == ComputeDocker && !p.options.GetEmbedded():
		p.diagnostics.Errorf(diag.Unsupported, nil, "--compute docker is not supported with a server").
			Hintf("leave out --server, or enrol containers of your own as hosts and use --compute inventory")
		return
	case option != "" && option != ComputeLocal && option != ComputeDocker && option != ComputeInventory:
		p.diagnostics.Errorf(diag.UnknownCompute, nil, "unknown compute option %q", option).
			Hintf("the options are %q, which is this machine, %q and %q", ComputeLocal, ComputeDocker, ComputeInventory)
		return
	}
	names := map[string]bool{}
	for _, node := range p.model.GetNodes() {
		if p.ownsCompute(node) {
			names[node.GetId()], names[node.GetTemplate()] = true, true
			p.backings[node.GetId()] = p.back(node)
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
	case makesMachine(create, node):
		return p.backByAddress(node)
	case p.options.GetCompute() == ComputeLocal:
		return local
	case p.options.GetCompute() == ComputeDocker:
		sum := sha256.Sum256([]byte(p.options.GetScope() + "/" + node.GetId()))
		return &modelv1.Backing{Provider: ComputeDocker, Host: fmt.Sprintf("docker-%x", sum[:6]), Image: p.imageOf(node)}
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
		case goName(assigned.GetText()) == localAddress:
			here = true
		case assigned.GetText() != "", value.IsStub(assigned):
			elsewhere = true
		}
	}
	return here, elsewhere
}

// imageOf returns the image of a node's container, or "" where its os capability names it.
func (p *planner) imageOf(node *modelv1.Node) string {
	var image string
	for _, name := range slices.Sorted(maps.Keys(node.GetArtifacts())) {
		artifact := node.GetArtifacts()[name]
		isFile := func(file *modelv1.File) bool { return file.GetPath() == artifact.GetFile() }
		switch at := cmp.Or(artifact.GetRange(), node.GetRange()); {
		case !p.isImage(artifact):
		case schema.Derives(p.model.GetTypes().GetArtifact(), artifact.GetType(), vmImage):
			p.diagnostics.Warnf(diag.ComputeMismatch, at, "the image %q is not used, because a container backs Compute node %q", name, node.GetTemplate())
		case image != "":
			p.diagnostics.Errorf(diag.UnbackedCompute, at, "Compute node %q has more than one image for its container", node.GetTemplate())
		case artifact.GetRepository() != "" || slices.ContainsFunc(p.pkg.GetFiles(), isFile):
			p.diagnostics.Errorf(diag.Unsupported, at, "the image of a Compute node cannot come from a repository or from the package").
				Hintf("give as its file the name by which the Docker engine knows it")
			fallthrough
		default:
			image = artifact.GetFile()
		}
	}
	image = cmp.Or(image, p.options.GetComputeImage())
	if image == "" && value.IsNull(node.GetCapabilities()["os"].GetProperties()["distribution"]) {
		p.diagnostics.Errorf(diag.UnbackedCompute, node.GetRange(), "nothing names an image for the container of Compute node %q", node.GetTemplate()).
			Hintf("use --compute-image, or give the node an image artifact, or a distribution in its os capability")
	}
	return image
}
