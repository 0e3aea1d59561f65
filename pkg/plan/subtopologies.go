package plan

import (
	"cmp"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// A subtopology is woven and mirrored with the rest of the model, but no run has
// it in that form. A run that needs it gets a copy of both halves, around its users.

// stepsWithProcessors returns the steps of a run. Progress is what the runs
// before have left, which may include a subtopology, and is nil for the first.
func (p *planner) stepsWithProcessors(graph []*vertex, progress *Record) []*modelv1.Step {
	if !slices.ContainsFunc(graph, p.isShared) && len(p.subtopologies()) == 0 {
		return steps(graph)
	}
	graph, copies := copyPart(graph, "", nil)
	if progress != nil {
		// What its inputs read was set in the first run.
		copies = nil
	}
	for _, path := range p.subtopologies() {
		removal := p.removeLeftovers(path, progress)
		if graph = p.sorted(p.provide(path, append(removal, graph...), removal, copies)); graph == nil {
			return nil
		}
	}
	for _, v := range graph {
		if p.isShared(v) {
			share(v)
		}
	}
	return steps(p.sorted(graph))
}

func (p *planner) hasSubtopologies() bool {
	return slices.ContainsFunc(p.model.GetNodes(), func(node *modelv1.Node) bool { return node.GetSubtopology() != "" })
}

// subtopologies returns their paths, each before those that its own operations need.
func (p *planner) subtopologies() []string {
	if !p.hasSubtopologies() {
		return nil
	}
	needs := map[string][]string{}
	for v := range p.operations() {
		if path := v.action.processor().GetTemplate(); path != "" {
			needs[v.node.GetSubtopology()] = append(needs[v.node.GetSubtopology()], path)
		}
	}
	var paths []string
	var visit func(path string)
	visit = func(path string) {
		if path == "" || slices.Contains(paths, path) {
			return
		}
		for _, needed := range needs[path] {
			visit(needed)
		}
		paths = append(paths, path)
	}
	for _, node := range p.model.GetNodes() {
		visit(node.GetSubtopology())
	}
	slices.Reverse(paths)
	return paths
}

// copyPart copies the vertices of one subtopology, or with no path those of none.
// It keeps their waits for one another, and for what has a copy in outside.
func copyPart(graph []*vertex, path string, outside map[*vertex]*vertex) (part []*vertex, copies map[*vertex]*vertex) {
	copies = map[*vertex]*vertex{}
	for _, v := range graph {
		if v.node.GetSubtopology() != path {
			continue
		}
		c := new(*v)
		c.waits, c.followers = nil, nil
		for _, wait := range v.waits {
			if on := cmp.Or(copies[wait.on], outside[wait.on]); on != nil {
				c.waitFor(on, wait.why)
			}
		}
		part, copies[v] = append(part, c), c
	}
	return part, copies
}

// provide brings a subtopology up once the first of its users could otherwise run,
// and takes it down after the last. The graph must be in order.
func (p *planner) provide(path string, graph, removal []*vertex, outside map[*vertex]*vertex) []*vertex {
	var users []*vertex
	for _, v := range graph {
		if v.action.processor().GetTemplate() == path {
			users = append(users, v)
		}
	}
	if len(users) == 0 {
		return graph
	}
	up, _ := copyPart(p.deploy, path, outside)
	down, _ := copyPart(p.teardown, path, nil)
	// Whichever paths a workflow takes, the subtopology decides none of them, and goes if it came.
	why, order := processorReason(path, users[0].action.processor()), processorReason(path, users[0].action.processor())
	order.branch = modelv1.Branch_BRANCH_NONE
	imperative := slices.ContainsFunc(graph, func(v *vertex) bool { return v.flow != nil })
	joint := func(name string, state modelv1.NodeState, why *reason, after ...*vertex) *vertex {
		// The edges of a milestone stay as they are, with their branches.
		j := &vertex{id: path + ":" + name, node: up[0].node, state: state, milestone: imperative}
		for _, v := range after {
			j.waitFor(v, why)
		}
		return j
	}
	needed, ready := joint("needed", initial, order, removal...), joint("ready", started, why, lastOf(up)...)
	for _, wait := range users[0].waits {
		inherited := *order
		if len(users) == 1 {
			inherited.branch = cmp.Or(wait.why, why).branch
		}
		needed.waitFor(wait.on, &inherited)
	}
	unneeded := joint("unneeded", started, order, users...)
	if imperative {
		unneeded.waitFor(ready, why)
		if len(users) > 1 {
			// A later user may run though the first does not.
			needed.waitFor(&vertex{id: path + ":wanted", milestone: true}, why)
		}
	}
	for _, user := range users {
		user.waitFor(ready, order)
	}
	holdUp(up, needed, why)
	holdUp(down, unneeded, why)
	return append(graph, down...)
}

// holdUp makes the first vertices of a part wait for another.
func holdUp(part []*vertex, until *vertex, why *reason) {
	for _, v := range part {
		if !slices.ContainsFunc(v.waits, func(wait edge) bool { return wait.on.node.GetSubtopology() == v.node.GetSubtopology() }) {
			v.waitFor(until, why)
		}
	}
}

// lastOf returns the vertices of a part that no other in it waits for.
func lastOf(part []*vertex) []*vertex {
	awaited := map[*vertex]bool{}
	for _, v := range part {
		for _, wait := range v.waits {
			awaited[wait.on] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(part), func(v *vertex) bool { return awaited[v] })
}

// removeLeftovers returns the teardown of what a failed or cancelled run left of a subtopology.
func (p *planner) removeLeftovers(path string, progress *Record) []*vertex {
	if progress == nil {
		return nil
	}
	removal, _ := copyPart(p.teardown, path, nil)
	left := false
	for _, v := range removal {
		state := progress.State(v.node.GetId())
		if !isLeft(v, progress) {
			v.action = action{}
		}
		if state == initial || state > v.state {
			v.milestone, v.state = false, state
		}
		v.id += ":leftover"
		left = left || initial < state && state < deleted && !isOutside(v.node)
	}
	if !left {
		return nil
	}
	return removal
}

// isLeft reports whether what a vertex undoes may have begun, and has not been undone.
func isLeft(v *vertex, progress *Record) bool {
	if v.phase == -phaseLink {
		return progress.State(v.relationship.GetSource()) == started && progress.State(v.relationship.GetTarget()) == started
	}
	state := progress.State(v.node.GetId())
	return v.undoes.state <= state && state <= v.state
}

// sorted returns all that the roots wait for, in order, or nil after reporting a deadlock.
func (p *planner) sorted(roots []*vertex) []*vertex {
	graph, cycle := sortFrom(roots)
	if cycle != nil {
		p.reportDeadlock(cycle)
		return nil
	}
	rank(graph)
	return graph
}
