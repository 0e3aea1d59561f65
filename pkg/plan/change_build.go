package plan

import (
	"cmp"
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// buildUp weaves the part of the new model that is built, finished or rerun.
func (c *changer) buildUp() {
	p := c.whole.within(&extent{woven: c.touched(), running: c.isRunning, runs: c.lacks, restarts: c.restarts, modifies: c.modifications})
	c.next = p
	p.weave()
	c.joinRunningSources()
	c.addAnnouncements()
	p.deploy, _ = sortFrom(p.deploy)
	for _, v := range p.deploy {
		c.limit(v)
		if v.relationship != nil {
			// An end that runs need not finish its reruns first: they may wait for all of a tier, or for this.
			c.courtesies = append(c.courtesies, v.detach(func(e edge) bool {
				return e.on.relationship == nil && c.isRunning(e.on.node.GetId())
			})...)
		}
	}
	p.placeOperations()
	p.addProcessorWaits()
	p.order(&p.deploy)
	c.waitForConditions()
	c.graph = append(c.graph, p.deploy...)
	for _, v := range p.deploy {
		c.undoFirst(v)
	}
	p.checkPools(p.deploy)
	p.checkImplementations()
	c.adopt(p)
}

func (c *changer) restarts(node string) bool {
	_, again := c.rerun(node, "start")
	return again
}

// touched returns the nodes and calls that have something to do.
func (c *changer) touched() map[string]bool {
	touched := map[string]bool{}
	for id := range c.nodes {
		touched[id] = !c.isRunning(id)
	}
	for id := range c.reruns {
		touched[id] = true
	}
	for _, late := range c.whole.model.GetLate() {
		touched[late.GetSource()] = touched[late.GetSource()] || c.binds(late)
	}
	for id := range touched {
		if c.isTransient(id) {
			delete(touched, id)
		}
	}
	c.addCalls(touched)
	return touched
}

// binds reports whether this run fulfils a late requirement, or has by now.
func (c *changer) binds(late *modelv1.LateRequirement) bool {
	if !late.GetDecided() || c.isNew(late.GetSource()) {
		return true
	}
	if now, was := c.whole.topology.Relationship(late.GetId()), c.former.topology.Relationship(late.GetId()); now != nil {
		return c.isNewRelationship(now)
	} else if was != nil {
		return true
	}
	return !slices.ContainsFunc(c.former.late.requirements[late.GetSource()], func(was *modelv1.LateRequirement) bool {
		return was.GetId() == late.GetId() && was.GetDecided()
	})
}

// standsAs returns the id under which a relationship of the new model stands.
func (c *changer) standsAs(r *modelv1.Relationship) string {
	return cmp.Or(c.relationships[r.GetId()].GetWas(), r.GetId())
}

// isNewRelationship reports whether nothing of a relationship stands. The difference
// may not know of one whose target was chosen during the run.
func (c *changer) isNewRelationship(r *modelv1.Relationship) bool {
	return beginsAnew(c.relationships[r.GetId()]) || c.isNew(r.GetSource()) || c.isNew(r.GetTarget()) ||
		r.GetLate() && c.former.topology.Relationship(c.standsAs(r)).GetTarget() != r.GetTarget()
}

// lacks reports whether an operation that sets a relationship up is to run.
func (c *changer) lacks(r *modelv1.Relationship, a action) bool {
	switch {
	case c.isTransient(r.GetSource()):
		return false
	case strings.HasPrefix(a.name, "remove_"):
		return c.isNewRelationship(r) // It only gives the addition a place, as in a deploy.
	}
	_, rerun := c.rerun(r.GetId(), a.name)
	return rerun || c.misses(r, a)
}

// misses reports whether a relationship has yet to have one of its operations.
func (c *changer) misses(r *modelv1.Relationship, a action) bool {
	finishing := c.relationships[r.GetId()].GetKind() == kindFinished ||
		c.nodes[r.GetSource()].GetKind() == kindFinished || c.nodes[r.GetTarget()].GetKind() == kindFinished
	return c.isNewRelationship(r) || finishing && !c.stands.did(c.standsAs(r), a)
}

// limit leaves a vertex of something that stays only what that lacks or reruns.
func (c *changer) limit(v *vertex) {
	id := v.node.GetId()
	switch {
	case v.isCall:
		v.ifChanged, _ = c.rerun(id, v.action.name)
	case v.relationship != nil:
		if !isSetUp(v.action.name) || !c.misses(v.relationship, v.action) {
			v.ifChanged, _ = c.rerun(v.owner(), v.action.name)
		}
	case c.isNew(id):
	case v.binds != nil:
		if !c.binds(v.binds) {
			v.binds = nil
		}
		v.state = c.stands.State(id)
	case v.milestone:
		v.milestone = v.state > c.reached(id)
	case v.action.exists() && !c.isAhead(v):
		var again bool
		if v.ifChanged, again = c.rerun(id, v.action.name); !again {
			v.action = action{}
		}
		v.state = max(v.state, c.reached(id))
	}
}

// reached returns the last state on the way to started that a node which stays is in.
func (c *changer) reached(node string) modelv1.NodeState {
	switch state := c.stands.State(node); {
	case c.isRunning(node):
		return started
	case state == stopping, state == stopped:
		return configured
	case state > stopped:
		return initial
	default:
		return state
	}
}

// isAhead reports whether a node that stays has yet to get past one of its own operations.
func (c *changer) isAhead(v *vertex) bool {
	reached := c.reached(v.node.GetId())
	return v.phase != phaseModify && v.state >= reached &&
		(c.stands.State(v.node.GetId()) > started || !c.stands.did(v.owner(), v.action))
}

// joinRunningSources sets up the new relationships of sources that have started. Each has
// its own chain of operations, which waits for no other target of that source.
func (c *changer) joinRunningSources() {
	p := c.next
	for _, r := range p.model.GetRelationships() {
		if len(r.GetInterfaces()) == 0 || !c.isRunning(r.GetSource()) {
			continue
		}
		pre := c.besideSource(r, "pre_configure", phasePreConfigure, created)
		post := c.besideSource(r, "post_configure", phasePostConfigure, configuring)
		source, why := p.lifecycles[r.GetSource()], relationshipReason(r)
		for _, v := range pre {
			for _, then := range slices.Concat(post, p.links[r.GetId()]) {
				then.waitFor(v, why)
			}
			c.courtesies = append(c.courtesies, wish(source.enters[configuring], v, why))
		}
		for _, v := range post {
			for _, then := range p.links[r.GetId()] {
				then.waitFor(v, why)
			}
			c.courtesies = append(c.courtesies, wish(v, source.enters[configured], why))
		}
		p.deploy = append(append(p.deploy, pre...), post...)
	}
}

// besideSource returns those of <verb>_source and <verb>_target that no lifecycle has.
// They keep to the waits that would have held the source up by a state.
func (c *changer) besideSource(r *modelv1.Relationship, verb string, phase phase, by modelv1.NodeState) []*vertex {
	p := c.next
	var vertices []*vertex
	for _, name := range []string{verb + "_source", verb + "_target"} {
		do, atTarget := p.relationshipAction(r, name), strings.HasSuffix(name, "_target")
		if !do.exists() || atTarget && !p.runsWithSource(r) {
			continue
		}
		v := &vertex{id: stepID(r.GetId(), do, action{}), node: p.topology.Node(r.GetSource()), relationship: r, phase: phase, action: do}
		if atTarget {
			v.guest = p.guestOf(r)
			p.waitForTargetOf(v)
		}
		for _, wait := range stateWaitsOf(r) {
			if wait.GetNode() != modelv1.End_END_TARGET && wait.GetReaches() <= by && wait.GetWaitOther() > initial {
				v.waitFor(p.lifecycles[r.GetTarget()].enters[wait.GetWaitOther()], stateWaitReason(r, wait))
			}
		}
		vertices = append(vertices, v)
	}
	return vertices
}
