package plan

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// computeAccount backs what the provider of one of the project's accounts makes.
const computeAccount = "account"

// The objects that providers make, as the actions of their steps name them.
const (
	objectMachine    = "machine"
	objectNetwork    = "network"
	objectPort       = "port"
	objectVolume     = "volume"
	objectAddress    = "address"
	objectForwarding = "forwarding"
	objectRule       = "rule"
)

// objectOf says which of a provider's objects a node would be, if any.
func objectOf(g *topology.Graph, node *modelv1.Node) string {
	switch {
	case node.GetSubstitute() != nil, g.Is(node, normative.DockerNetwork), g.Is(node, normative.DockerVolume):
		return ""
	case g.Is(node, normative.Compute):
		return objectMachine
	case g.Is(node, normative.Network):
		return objectNetwork
	case g.Is(node, normative.Port):
		return objectPort
	case g.Is(node, normative.BlockStorage):
		return objectVolume
	case g.Is(node, normative.CloudPublicIP):
		return objectAddress
	case g.Is(node, normative.CloudPortForwarding):
		return objectForwarding
	case g.Is(node, normative.CloudFirewallRule):
		return objectRule
	}
	return ""
}

// needsProvider reports whether a node is of a type that means nothing without one.
func needsProvider(g *topology.Graph, node *modelv1.Node) bool {
	switch objectOf(g, node) {
	case objectAddress, objectForwarding, objectRule:
		return true
	case objectNetwork, objectVolume:
		return g.Is(node, normative.CloudNetwork) || g.Is(node, normative.CloudBlockStorage)
	}
	return false
}

// cloudProperty returns a property of Tutti's cloud types. Another type's property of that name is its own affair.
func cloudProperty(g *topology.Graph, node *modelv1.Node, name string) *modelv1.Value {
	if g.Is(node, normative.CloudCompute) || needsProvider(g, node) {
		return node.GetProperties()[name]
	}
	return nil
}

// namedAccount returns the account that a node's own property names, or "".
func (p *planner) namedAccount(node *modelv1.Node) string {
	return cloudProperty(p.topology, node, "provider").GetText()
}

// DefaultAccount returns the account that --compute names, or "".
func DefaultAccount(options *modelv1.PlanOptions) string {
	if name := options.GetCompute(); name != ComputeLocal && name != ComputeInventory {
		return name
	}
	return ""
}

// kindOf returns an account's kind, or "" if there is no such account.
func (p *planner) kindOf(account string) string {
	kind := p.options.GetAccounts()[account]
	if kind == "" && account == ComputeDocker && p.options.GetEmbedded() {
		return ComputeDocker
	}
	return kind
}

func (p *planner) backByAccount(account string) *modelv1.Backing {
	return &modelv1.Backing{Provider: computeAccount, Account: account, Kind: p.kindOf(account)}
}

// backByProvider has an account make a node's machine. The agent's name outlasts the
// machine: a successor is made only once the old agent has been shut out.
func (p *planner) backByProvider(node *modelv1.Node, account string) *modelv1.Backing {
	backing, sum := p.backByAccount(account), sha256.Sum256([]byte(p.options.GetScope()+"/"+node.GetId()))
	// The name does not depend on the account's kind, which [Hosts] is not told.
	backing.Host = fmt.Sprintf("vm-%x", sum[:6])
	if account == ComputeDocker {
		backing.Host = fmt.Sprintf("docker-%x", sum[:6])
	}
	backing.Image = p.imageOf(node, backing)
	backing.Volumes = p.volumesOf(node)
	return backing
}

// serve decides what makes a node real, if not its own operations.
func (p *planner) serve(node *modelv1.Node) *modelv1.Backing {
	object := objectOf(p.topology, node)
	switch {
	case object == "", isOutside(node):
		return nil
	case object == objectMachine:
		return p.back(node)
	case object == objectPort:
		if machine := machineOf(p.topology, node); machine != nil && p.ownsCompute(machine) {
			if account := p.back(machine).GetAccount(); account != "" {
				return p.backByAccount(account)
			}
		}
		return nil
	case topology.IsObserved(node), p.makesItself(node):
		return nil
	}
	if account := cmp.Or(p.namedAccount(node), DefaultAccount(p.options)); account != "" {
		return p.backByAccount(account)
	}
	return nil
}

// makesItself reports whether a network or a volume of the standard's is left to its own create.
func (p *planner) makesItself(node *modelv1.Node) bool {
	return !needsProvider(p.topology, node) && p.nodeAction(node, "create").exists()
}
