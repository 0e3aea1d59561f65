package plan

import (
	"cmp"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// targetOf returns the target of one of a node's requirements, or nil.
func targetOf(g *topology.Graph, node *modelv1.Node, requirement string) *modelv1.Node {
	for _, r := range g.Outgoing(node.GetId()) {
		if r.GetRequirement() == requirement {
			return g.Node(r.GetTarget())
		}
	}
	return nil
}

// machineOf returns the machine that a port is bound to, or nil.
func machineOf(g *topology.Graph, port *modelv1.Node) *modelv1.Node {
	return targetOf(g, port, "binding")
}

// BoundMachine returns the id of the machine that a port is bound to, or "" for any other node.
func BoundMachine(g *topology.Graph, id string) string {
	if node := g.Node(id); node != nil && g.Is(node, normative.Port) {
		return machineOf(g, node).GetId()
	}
	return ""
}

// sourcesOf returns the nodes of a type whose requirement a node fulfils.
func sourcesOf(g *topology.Graph, node *modelv1.Node, nodeType, requirement string) (sources []*modelv1.Node) {
	for _, r := range g.Incoming(node.GetId()) {
		if source := g.Node(r.GetSource()); r.GetRequirement() == requirement && g.Is(source, nodeType) && source.GetSubstitute() == nil {
			sources = append(sources, source)
		}
	}
	return sources
}

func orderOf(port *modelv1.Node) int64  { return port.GetProperties()["order"].GetInteger() }
func isDefault(port *modelv1.Node) bool { return port.GetProperties()["is_default"].GetBoolean() }

// nicsOf returns the port that asks for each of a machine's NICs, the default one
// first. An observed port counts only where no other has its order.
func nicsOf(g *topology.Graph, machine *modelv1.Node) (nics []*modelv1.Node) {
	ports := sourcesOf(g, machine, normative.Port, "binding")
	slices.SortFunc(ports, func(a, b *modelv1.Node) int {
		return cmp.Or(cmp.Compare(orderOf(a), orderOf(b)), trueFirst(!topology.IsObserved(a), !topology.IsObserved(b)), cmp.Compare(a.GetId(), b.GetId()))
	})
	for i, port := range ports {
		if i == 0 || !topology.IsObserved(port) || orderOf(port) != orderOf(ports[i-1]) {
			nics = append(nics, port)
		}
	}
	slices.SortStableFunc(nics, func(a, b *modelv1.Node) int { return trueFirst(isDefault(a), isDefault(b)) })
	return nics
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// nicIndex returns the place of a port's NIC among its machine's.
func nicIndex(g *topology.Graph, port *modelv1.Node) int {
	nics := nicsOf(g, machineOf(g, port))
	if i := slices.Index(nics, port); i >= 0 {
		return i
	}
	return slices.IndexFunc(nics, func(other *modelv1.Node) bool { return orderOf(other) == orderOf(port) })
}

// waitForNetworks holds a machine until the networks of its ports have started, as it is made together with them.
func (p *planner) waitForNetworks() {
	for _, node := range p.model.GetNodes() {
		if p.backings[node.GetId()].GetAccount() == "" || !p.isCompute(node) {
			continue
		}
		for _, port := range nicsOf(p.topology, node) {
			for _, r := range p.topology.Outgoing(port.GetId()) {
				if r.GetRequirement() == "link" {
					p.lifecycles[node.GetId()].enters[creating].waitFor(p.lifecycles[r.GetTarget()].enters[started], relationshipReason(r))
				}
			}
		}
	}
}
