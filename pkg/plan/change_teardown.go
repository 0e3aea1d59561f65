package plan

import (
	"cmp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// tearDown mirrors the part of the standing model that is removed or replaced.
func (c *changer) tearDown() {
	p := c.former
	leaving, unlinked, healing := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, change := range c.difference.GetNodes() {
		if node := p.topology.Node(change.GetId()); goes(change) && node != nil && node.GetSubtopology() == "" {
			leaving[node.GetId()], healing[node.GetId()] = true, change.GetHealing()
		}
	}
	for _, change := range c.difference.GetRelationships() {
		if id := cmp.Or(change.GetWas(), change.GetId()); goes(change) {
			unlinked[id], healing[id] = true, change.GetHealing()
		}
	}
	if len(leaving)+len(unlinked) == 0 {
		return
	}
	p.extent = &extent{woven: leaving, runs: func(r *modelv1.Relationship, _ action) bool {
		return leaving[r.GetSource()] || leaving[r.GetTarget()] ||
			unlinked[r.GetId()] && p.topology.Node(r.GetSource()).GetSubtopology() == ""
	}}
	if !p.arrange() {
		c.adopt(p)
		return
	}
	limitTo(c.stands, p.teardown)
	for _, v := range p.teardown {
		v.former = true
		// A provider needs nothing of a broken machine, and what it failed to delete would be left for good.
		v.bestEffort = v.action.exists() && !v.callsProvider() && (healing[v.owner()] || healing[v.relationship.GetSource()] || healing[v.relationship.GetTarget()])
		c.keepTrue(v)
		if v.relationship == nil {
			c.ended[v.node.GetId()] = v
		}
	}
	c.gone, c.graph = p.teardown, slices.Clone(p.teardown)
}

// keepTrue drops a milestone that a node is past, or that would say that it once ran.
// A teardown that stops half-way may be followed by a change that keeps the node.
func (c *changer) keepTrue(v *vertex) {
	switch state := c.stands.State(v.node.GetId()); {
	case isOutside(v.node) && v.relationship == nil:
		v.id, v.state, v.milestone = milestoneID(v.node, deleted), deleted, true
	case !v.milestone, v.state == deleted:
	case v.state <= state, v.state <= stopped && state < starting, state == initial:
		v.milestone = false
	}
}

// adopt takes over what another planner has found.
func (c *changer) adopt(p *planner) {
	c.whole.diagnostics.Add(p.diagnostics.All()...)
}

// undoing returns a step of a node that stays, which undoes an operation as that stands.
func (c *changer) undoing(node *modelv1.Node, undo action, phase phase) *vertex {
	v := &vertex{id: stepID(node.GetId(), undo, action{}), node: node, phase: phase, action: undo, former: true}
	if undo.exists() && c.former.findBasesOf(node) {
		v.placement = c.former.place(v, &diag.List{})
	}
	return v
}

// findBasesOf makes sure that the hosting chains have been followed.
func (p *planner) findBasesOf(node *modelv1.Node) bool {
	return p.bases[node.GetId()] != nil || p.findBases()
}
