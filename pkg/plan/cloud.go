package plan

import (
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

const (
	// ProviderRunner is the runner of the operations that are calls to a provider.
	// Its input "action" says which, such as "create machine", and "provider" names the account.
	ProviderRunner = "provider"
	// providerInterface is what those operations are listed under.
	providerInterface = "Provider"
)

// callsProvider reports whether a vertex is a step of a provider's.
func (v *vertex) callsProvider() bool { return v.backing.GetAccount() != "" }

// runProvider adds one of a provider's operations on the weaver's node, with the one that undoes it.
func (p *planner) runProvider(w *weaver, do, undo string) {
	backing := p.backings[w.node.GetId()]
	named := func(name string) action {
		if name == "" {
			return action{}
		}
		return action{providerInterface, name, providerOperation(p.topology, w.node, backing, name)}
	}
	w.run(phaseCreate, named(do), named(undo))
	w.last[0].backing = backing
}

// weaveObject has a provider make a node. A machine is created once it exists, so
// its agent is awaited here only if something has to run on it before that.
func (p *planner) weaveObject(w *weaver) {
	switch objectOf(p.topology, w.node) {
	case objectPort:
		p.runProvider(w, readOperation, "") // It comes and goes with its machine.
	case objectMachine:
		p.runProvider(w, "create", "delete")
		if p.needsAgentToCreate(w.node) {
			p.runProvider(w, awaitAgent, "")
		}
	default:
		p.runProvider(w, "create", "delete")
	}
}

func (p *planner) needsAgentToCreate(machine *modelv1.Node) bool {
	place, _ := p.stagingActions(machine)
	runsOnIt := func(name string) bool {
		own := p.nodeAction(machine, name)
		return own.exists() && !own.runsElsewhere()
	}
	// A teardown runs the delete of any node that is created, and would wait for an agent that never came.
	return place.exists() || runsOnIt("create") || runsOnIt("delete")
}

// weaveConnecting awaits the agent of a machine that a provider has created. A wait
// in that state comes after it, since those who are waited for may need the agent.
func (p *planner) weaveConnecting(w *weaver) {
	if p.backings[w.node.GetId()].GetAccount() != "" && p.isCompute(w.node) && !p.needsAgentToCreate(w.node) {
		p.runProvider(w, awaitAgent, "")
		w.then(&vertex{id: w.node.GetId() + ":connected"})
	}
}

// volumesOf returns the volumes that a machine's provider attaches: those that a
// provider makes, and those that are selected.
func (p *planner) volumesOf(machine *modelv1.Node) (volumes []string) {
	for _, r := range p.topology.Outgoing(machine.GetId()) {
		if volume := p.topology.Node(r.GetTarget()); isAttachment(p.topology, r) && (isOutside(volume) || p.serve(volume) != nil) {
			volumes = append(volumes, volume.GetId())
		}
	}
	return volumes
}

// attaches reports whether a relationship is to a volume that its source's provider attaches.
func attaches(g *topology.Graph, r *modelv1.Relationship, backing *modelv1.Backing) bool {
	return slices.Contains(backing.GetVolumes(), r.GetTarget()) && isAttachment(g, r)
}

// attachmentActions returns what a provider does for a relationship, if anything. backing is its source's.
func attachmentActions(g *topology.Graph, r *modelv1.Relationship, backing *modelv1.Backing) (attach, detach action) {
	if !attaches(g, r, backing) {
		return action{}, action{}
	}
	named := func(name string) action {
		return action{providerInterface, name, attachmentOperation(g, r, backing, name)}
	}
	return named("add_target"), named("remove_target")
}

// attach adds the step that attaches a volume, which comes before the relationship's own.
func (p *planner) attach(r *modelv1.Relationship) {
	backing := p.backings[r.GetSource()]
	if do, undo := attachmentActions(p.topology, r, backing); do.exists() && p.extent.wants(r, do) {
		p.addLink(r, r.GetSource(), do, undo).backing = backing
	}
}

// LosesForwardings reports whether ports were forwarded to a machine, and none are to be.
func LosesForwardings(before, after *topology.Graph, machine string) bool {
	return isForwardedTo(before, before.Node(machine)) && !isForwardedTo(after, after.Node(machine))
}

func isForwardedTo(g *topology.Graph, machine *modelv1.Node) bool {
	return len(sourcesOf(g, machine, normative.CloudPortForwarding, "machine")) > 0
}

// withdrawnAddresses gives each machine that stays, and loses its forwardings, the public_address of one that never had any.
func (c *changer) withdrawnAddresses() (assignments []*modelv1.Assignment) {
	for _, stored := range c.stands.GetAttributes() {
		id := stored.GetTarget().GetOwner()
		if topology.AttributeOf(stored.GetTarget()) == (topology.Attribute{Owner: id, Name: "private_address"}) &&
			c.nodes[id] != nil && !c.isNew(id) && LosesForwardings(c.former.topology, c.whole.topology, id) {
			assignments = append(assignments, &modelv1.Assignment{Target: &modelv1.Reference{Owner: id, Name: "public_address"}, Value: stored.GetValue()})
		}
	}
	return assignments
}

// providerDuty returns a provider's operation as a change judges it. A machine's neighbours
// decide some of what it reports and by which names, which is no reason to replace it.
func providerDuty(a action) action {
	if a.operation.GetInputs()[portNames] != nil {
		delete(a.operation.GetInputs(), portNames)
		maps.DeleteFunc(a.operation.GetOutputs(), func(name string, _ *modelv1.Definition) bool {
			return name != "private_address" && name != "networks" && name != "ports"
		})
	}
	return a
}
