package plan

import (
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// The operations that only a change runs.
const (
	modifyOperation = "modify"
	targetChanged   = "target_changed"
)

// rerun reports whether an operation runs again, and on what condition if any.
func (c *changer) rerun(owner, operation string) (ifChanged []*modelv1.Reference, again bool) {
	for _, rerun := range c.reruns[owner] {
		if rerun.GetOperation() != operation {
			continue
		}
		if len(rerun.GetIfChanged()) == 0 {
			return nil, true
		}
		ifChanged, again = append(ifChanged, rerun.GetIfChanged()...), true
	}
	return ifChanged, again
}

// modifications returns the reruns of a node that have no place in a deploy.
func (c *changer) modifications(node *modelv1.Node) []action {
	if _, again := c.rerun(node.GetId(), modifyOperation); again && !c.isNew(node.GetId()) {
		return []action{c.whole.nodeAction(node, modifyOperation)}
	}
	return nil
}

// isSetUp reports whether a relationship's operation is one that a deploy runs.
func isSetUp(operation string) bool {
	return strings.HasPrefix(operation, "add_") || strings.Contains(operation, "_configure_")
}

// addAnnouncements adds target_changed and its like, which come after all else of both ends.
func (c *changer) addAnnouncements() {
	p := c.next
	for _, r := range p.model.GetRelationships() {
		var names []string
		for _, rerun := range c.reruns[r.GetId()] {
			name := rerun.GetOperation()
			do := p.relationshipAction(r, name)
			if !do.exists() || isSetUp(name) || slices.Contains(names, name) {
				continue
			}
			names = append(names, name)
			v := &vertex{id: stepID(r.GetId(), do, action{}), node: p.topology.Node(r.GetSource()), relationship: r, phase: phaseLink, action: do}
			if name != targetChanged {
				v.guest = p.guestOf(r)
			}
			for _, end := range []string{r.GetTarget(), r.GetSource()} {
				v.waitFor(p.lifecycles[end].enters[started], changeReason(r.GetId()))
			}
			for _, add := range p.links[r.GetId()] {
				v.waitFor(add, relationshipReason(r))
			}
			p.deploy = append(p.deploy, v)
		}
	}
}

// waitForConditions holds a conditional step until all that may change its attributes has run.
func (c *changer) waitForConditions() {
	graph := c.next.deploy
	if !slices.ContainsFunc(graph, func(v *vertex) bool { return len(v.ifChanged) > 0 }) {
		return
	}
	flow, setters := newDataflow(c.next.topology, graph), map[topology.Attribute][]*vertex{}
	for _, v := range graph {
		for _, output := range v.action.operation.GetOutputs() {
			if mapping := output.GetMapping().GetReference(); mapping != nil {
				setters[topology.AttributeOf(mapping)] = append(setters[topology.AttributeOf(mapping)], v)
			}
		}
	}
	var wishes []link
	for _, v := range graph {
		for _, reference := range v.ifChanged {
			for _, first := range flow.settersBehind(value.Ref(reference)) {
				why := &reason{rule: modelv1.WaitRule_WAIT_RULE_DATA, subject: first.attribute.Dotted()}
				for _, s := range append([]*vertex{first.vertex}, setters[first.attribute]...) {
					if !comesLater(s, v) {
						wishes = append(wishes, wish(v, s, why))
					}
				}
			}
		}
	}
	grant(graph, wishes)
}

// undoFirst stops a node that stays before it is started again, and takes its
// artifacts away before they are placed again. That waits for all that v would.
func (c *changer) undoFirst(v *vertex) {
	id := v.node.GetId()
	was := c.former.topology.Node(id)
	if was == nil || c.isNew(id) || v.relationship != nil {
		return
	}
	switch {
	case v.phase == phaseStart && v.action.iface != dockerInterface && v == c.next.lifecycles[id].leaves[starting]:
		c.restart(v, was)
	case v.action.stages():
		if _, remove := c.former.stagingActions(was); remove.exists() && c.stands.begun[v.id] {
			undo := c.undoing(was, remove, phaseCreate)
			undo.state = v.state
			c.insertBefore(v, undo)
		}
	}
}

// restart takes a node through stopped on its way to a start that it has had before.
func (c *changer) restart(start *vertex, was *modelv1.Node) {
	id, state := was.GetId(), c.stands.State(was.GetId())
	ifChanged, again := c.rerun(id, "start")
	if state != stopping && (!again || state != started && state != starting) {
		return
	}
	if state != started {
		ifChanged = nil
	}
	enter := func(state modelv1.NodeState) *vertex {
		return &vertex{id: milestoneID(start.node, state), node: start.node, state: state, milestone: true, ifChanged: ifChanged}
	}
	undo := c.former.nodeAction(was, "stop")
	if c.stands.neverStarted(id, c.former.nodeAction(was, "start")) {
		undo = action{}
	}
	stop := c.undoing(was, undo, phaseStart)
	stop.state, stop.ifChanged = stopping, ifChanged
	start.action, start.state, start.ifChanged = c.whole.nodeAction(start.node, "start"), starting, ifChanged
	if start.action.exists() && start.placement == nil {
		start.placement = c.next.place(start, &c.next.diagnostics)
	}
	c.insertBefore(start, enter(stopping), stop, enter(stopped), enter(starting))
	l := c.next.lifecycles[id]
	l.enters[starting].id, l.enters[starting].milestone = id+":restarting", false
	if state == stopping {
		l.enters[configured].milestone = false
	}
	l.enters[started].milestone, l.enters[started].ifChanged = true, ifChanged
}

// insertBefore puts a chain of vertices between v and all that it waits for.
func (c *changer) insertBefore(v *vertex, chain ...*vertex) {
	chain[0].waits, v.waits = v.waits, nil
	for i, next := range append(slices.Clone(chain[1:]), v) {
		next.waitFor(chain[i], nil)
	}
	c.graph = append(c.graph, chain...)
}
