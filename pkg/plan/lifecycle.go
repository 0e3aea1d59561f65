package plan

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const (
	initial     = modelv1.NodeState_NODE_STATE_INITIAL
	creating    = modelv1.NodeState_NODE_STATE_CREATING
	created     = modelv1.NodeState_NODE_STATE_CREATED
	configuring = modelv1.NodeState_NODE_STATE_CONFIGURING
	configured  = modelv1.NodeState_NODE_STATE_CONFIGURED
	starting    = modelv1.NodeState_NODE_STATE_STARTING
	started     = modelv1.NodeState_NODE_STATE_STARTED
	stopping    = modelv1.NodeState_NODE_STATE_STOPPING
	stopped     = modelv1.NodeState_NODE_STATE_STOPPED
	deleting    = modelv1.NodeState_NODE_STATE_DELETING
	deleted     = modelv1.NodeState_NODE_STATE_DELETED
)

// phase is an operation's place among those of its node.
type phase int8

const (
	phaseCreate phase = iota + 1
	phasePreConfigure
	phaseModify
	phaseConfigure
	phasePostConfigure
	phaseStart
	phaseLink
)

// The interfaces in which lifecycle operations are sought first.
const (
	nodeInterface         = "Standard"
	relationshipInterface = "Configure"
)

// lifecycle is one node's way from initial to started.
type lifecycle struct {
	// enters has the milestone of each state.
	enters [started + 1]*vertex
	// leaves has what follows each milestone, which a wait in that state holds up.
	leaves [started + 1]*vertex
}

// weaveLifecycles gives each node its milestones and operations, with the
// operations that its relationships run while it is configured.
func (p *planner) weaveLifecycles() {
	var scratch []*vertex
	settled := settledLifecycle()
	for _, node := range p.model.GetNodes() {
		if !p.extent.weaves(node.GetId()) {
			p.lifecycles[node.GetId()] = settled
			continue
		}
		if isOutside(node) {
			p.weaveOutside(node)
			continue
		}
		w := weaver{node: node, vertices: scratch[:0]}
		own := func(name string) action { return p.nodeAction(node, name) }
		pre := p.relationshipVertices(node, "pre_configure", phasePreConfigure)
		post := p.relationshipVertices(node, "post_configure", phasePostConfigure)

		w.enter(initial)
		w.runAll(p.bindingVertices(node))
		w.enter(creating)
		p.weaveMaking(&w)
		w.enter(created)
		p.weaveConnecting(&w)
		w.runAll(pre)
		w.enter(configuring)
		for _, modify := range p.extent.modifications(node) {
			w.run(phaseModify, modify, action{})
		}
		w.run(phaseConfigure, own("configure"), action{})
		w.runAll(post)
		w.enter(configured)
		w.enter(starting)
		w.run(phaseStart, own("start"), own("stop"))
		if w.last[0].milestone && p.extent.isRestarted(node.GetId()) {
			// Its start is gone, and the stop that stands needs a place.
			w.then(&vertex{id: node.GetId() + ":without start", phase: phaseStart})
		}
		w.run(phaseStart, p.dockerAction(node, "check"), action{})
		w.enter(started)

		p.lifecycles[node.GetId()] = w.lifecycle()
		// Ordering reaches the rest through the last, after all that they wait for.
		p.deploy = append(p.deploy, w.vertices[len(w.vertices)-1])
		scratch = w.vertices
	}
}

// weaveMaking adds all that runs while a node is creating. [Duties] reads it too,
// so whatever a provider adds here is judged when the node changes.
func (p *planner) weaveMaking(w *weaver) {
	node := w.node
	create, destroy := p.weaveCreation(w)
	w.run(phaseCreate, p.dockerAction(node, "create"), p.dockerAction(node, "delete"))
	place, remove := p.stagingActions(node)
	w.run(phaseCreate, place, remove)
	w.run(phaseCreate, create, destroy)
	w.run(phaseCreate, p.readAction(node), action{})
}

// weaver strings one node's vertices together.
type weaver struct {
	node     *modelv1.Node
	state    modelv1.NodeState
	vertices []*vertex
	last     []*vertex // what the next vertex waits for
}

func (w *weaver) then(next ...*vertex) {
	for _, v := range next {
		v.node, v.state = w.node, w.state
		for _, previous := range w.last {
			v.waitFor(previous, placeInLifecycle(v, previous))
		}
	}
	w.vertices = append(w.vertices, next...)
	w.last = w.vertices[len(w.vertices)-len(next):]
}

func (w *weaver) enter(state modelv1.NodeState) {
	w.state = state
	w.then(&vertex{id: milestoneID(w.node, state), milestone: true})
}

func (w *weaver) run(phase phase, do, undo action) {
	if do.exists() || undo.exists() {
		w.then(&vertex{id: stepID(w.node.GetId(), do, undo), phase: phase, action: do, undo: undo})
	}
}

// runAll runs operations side by side, behind one vertex for waits to hold up.
func (w *weaver) runAll(operations []*vertex) {
	if len(operations) == 0 {
		return
	}
	if w.last[0].milestone {
		w.then(&vertex{id: w.last[0].id + ":held"})
	}
	w.then(operations...)
}

func (w *weaver) lifecycle() *lifecycle {
	var l lifecycle
	for i, v := range w.vertices {
		if v.milestone {
			l.enters[v.state] = v
			if v.state == created && w.vertices[i+1].callsProvider() {
				i++ // Nothing holds up the wait for an agent.
			}
			if v.state != started {
				l.leaves[v.state] = w.vertices[i+1]
			}
		}
	}
	return &l
}

// placeInLifecycle is the reason for an edge between neighbours in a lifecycle.
func placeInLifecycle(a, b *vertex) *reason {
	switch {
	case a.relationship != nil:
		return relationshipReason(a.relationship)
	case b.relationship != nil:
		return relationshipReason(b.relationship)
	}
	return nil
}

// relationshipVertices returns the operations <verb>_source and <verb>_target
// of the relationships in which node is that end.
func (p *planner) relationshipVertices(node *modelv1.Node, verb string, phase phase) []*vertex {
	if p.extent.isRunning(node.GetId()) {
		return nil
	}
	var vertices []*vertex
	add := func(relationships []*modelv1.Relationship, name string) {
		for _, r := range relationships {
			if do := p.relationshipAction(r, name); do.exists() && (!r.GetLate() || r.GetTarget() != node.GetId()) {
				vertices = append(vertices, &vertex{id: stepID(r.GetId(), do, action{}), relationship: r, phase: phase, action: do})
			}
		}
	}
	add(p.topology.Outgoing(node.GetId()), verb+"_source")
	add(p.topology.Incoming(node.GetId()), verb+"_target")
	return append(vertices, p.guestVertices(node, verb+"_target", phase)...)
}

func milestoneID(node *modelv1.Node, state modelv1.NodeState) string {
	return node.GetId() + ":" + StateName(state)
}

// stepID names an operation or, where only its undoing is implemented, its place.
func stepID(owner string, do, undo action) string {
	if do.exists() {
		return OperationID(owner, do.iface, do.name)
	}
	return owner + ":before " + undo.String()
}

func (p *planner) nodeAction(node *modelv1.Node, name string) action {
	if name == "create" && imageOperation(p.topology, node) != nil {
		return action{} // The built-in create carries it out.
	}
	return p.findAction(node.GetInterfaces(), p.model.GetTypes().GetNode()[node.GetType()], nodeInterface, name)
}

func (p *planner) relationshipAction(r *modelv1.Relationship, name string) action {
	found := p.findAction(r.GetInterfaces(), p.model.GetTypes().GetRelationship()[r.GetType()], relationshipInterface, name)
	if found.exists() && p.extent.wants(r, found) {
		return found
	}
	return action{}
}

// findAction finds a lifecycle operation by its name, since TOSCA 2.0 leaves the
// interface to each profile. Where the usual interface declares the operation,
// no other is asked: Backup.delete does not stand in for Standard.delete.
func (p *planner) findAction(interfaces map[string]*modelv1.Interface, owner *modelv1.Type, usual, name string) action {
	if len(interfaces) == 0 {
		return action{}
	}
	if found := implemented(interfaces, usual, name); found.exists() {
		return found
	}
	declared := owner.GetInterfaces()[usual]
	if declared.GetOperations()[name] != nil ||
		p.model.GetTypes().GetInterface()[declared.GetType()].GetInterface().GetOperations()[name] != nil {
		return action{}
	}
	var first action
	for iface := range interfaces {
		if found := implemented(interfaces, iface, name); found.exists() && (!first.exists() || iface < first.iface) {
			first = found
		}
	}
	return first
}

func implemented(interfaces map[string]*modelv1.Interface, iface, name string) action {
	if operation := interfaces[iface].GetOperations()[name]; operation.GetImplementation() != nil {
		return action{iface, name, operation}
	}
	return action{}
}
