package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// applyWorkflows puts the template's own deploy and undeploy, and those of its
// substitutes, in the place of the derived graphs. What was requested of [Run]
// takes the place of the deploy.
func (p *planner) applyWorkflows() {
	if len(p.model.GetWorkflows()) == 0 && p.requested == nil {
		return
	}
	p.refuseWorkflowsOfProcessors()
	derived := map[string]map[string][]*vertex{deployWorkflow: byNode(p.deploy), undeployWorkflow: byNode(p.teardown)}
	expand := func(from func(*expansion, *vertex)) []*vertex {
		x := &expansion{planner: p, ids: map[string]int{}, derived: derived}
		from(x, x.junction(caller{}, "run:begin"))
		return x.ordered()
	}
	own := func(name string) func(*expansion, *vertex) {
		return func(x *expansion, start *vertex) { x.call(caller{}, "", name, start) }
	}
	if p.requested != nil {
		p.deploy = keepSubtopologies(expand(p.requested), p.deploy)
	} else if w := p.replacing(deployWorkflow); w != nil {
		p.deploy = keepSubtopologies(expand(own(deployWorkflow)), p.deploy)
		p.warnOfUndelegated(derived[deployWorkflow], w)
		for _, late := range p.model.GetLate() {
			p.diagnostics.Errorf(diag.Unsupported, late.GetRange(), "requirement %q is fulfilled during the run, which an imperative deploy cannot do", late.GetRequirement()).
				Relatedf(w.GetRange(), "this workflow deploys")
		}
	}
	if p.replacing(undeployWorkflow) != nil {
		p.teardown = keepSubtopologies(expand(own(undeployWorkflow)), p.teardown)
	}
}

// warnOfUndelegated names the nodes whose machine or artifacts an imperative deploy
// leaves out: only a delegate can ask for them.
func (p *planner) warnOfUndelegated(derived map[string][]*vertex, w *modelv1.ImperativeWorkflow) {
	builtIn := func(v *vertex) bool { return v.action.exists() && (v.backing != nil || v.action.stages()) }
	planned := byNode(p.deploy)
	for _, node := range p.model.GetNodes() {
		if id := node.GetId(); node.GetSubtopology() == "" && slices.ContainsFunc(derived[id], builtIn) && !slices.ContainsFunc(planned[id], builtIn) {
			p.diagnostics.Warnf(diag.UncalledOperation, node.GetRange(), "no workflow provides the machine or places the artifacts of node %q", node.GetTemplate()).
				Relatedf(w.GetRange(), "this workflow deploys").Hintf("add a step that targets it, with the activity delegate: deploy")
		}
	}
}

// keepSubtopologies adds the processors' parts of a derived graph, from which a run copies those that it needs.
func keepSubtopologies(graph, derived []*vertex) []*vertex {
	for _, v := range derived {
		if v.node.GetSubtopology() != "" {
			graph = append(graph, v)
		}
	}
	return graph
}

func (p *planner) refuseWorkflowsOfProcessors() {
	for _, path := range p.subtopologies() {
		for _, name := range []string{deployWorkflow, undeployWorkflow} {
			if w := p.model.GetWorkflows()[scoped(path, name)]; w != nil {
				p.diagnostics.Errorf(diag.Unsupported, w.GetRange(), "%q is a processor, and its own %s workflow is not supported", path, name)
			}
		}
	}
}

// replacing returns a workflow that replaces some or all of the derived one of a name, or nil.
func (p *planner) replacing(name string) *modelv1.ImperativeWorkflow {
	if w := p.model.GetWorkflows()[name]; w != nil {
		return w
	}
	for _, node := range p.model.GetNodes() {
		for _, mapped := range p.lifecycleWorkflows(node, name) {
			if w := p.model.GetWorkflows()[scoped(node.GetId(), mapped)]; w != nil {
				return w
			}
		}
	}
	return nil
}

func (x *expansion) ordered() []*vertex {
	graph, cycle := sortFrom(x.vertices)
	if cycle != nil {
		x.diagnostics.Errorf(diag.Deadlock, cmp.Or(cycle.flow.at, cycle.node.GetRange()), "deadlock: %s waits for itself, by way of a substitute's workflow", cycle.id)
	}
	rank(graph)
	return graph
}

// isImperative reports whether a graph is an expansion.
func isImperative(graph []*vertex) bool { return len(graph) > 0 && graph[0].flow != nil }

// byNode files a graph's vertices by node. Adding a relationship goes with its source.
func byNode(graph []*vertex) map[string][]*vertex {
	filed := map[string][]*vertex{}
	for _, v := range graph {
		id := v.node.GetId()
		if v.phase == phaseLink || v.phase == -phaseLink {
			id = v.relationship.GetSource()
		}
		filed[id] = append(filed[id], v)
	}
	return filed
}

func (p *planner) nodesInside(inside string) []*modelv1.Node {
	if inside == "" {
		return slices.DeleteFunc(slices.Clone(p.model.GetNodes()), func(node *modelv1.Node) bool {
			return node.GetInside() != "" || node.GetSubtopology() != ""
		})
	}
	var nodes []*modelv1.Node
	for _, id := range p.topology.Node(inside).GetSubstitute().GetNodes() {
		nodes = append(nodes, p.topology.Node(id))
	}
	return nodes
}

// mappedWorkflow returns the workflow of a node's substitute that an operation is mapped to, or "".
func mappedWorkflow(node *modelv1.Node, a action) string {
	for _, mapping := range node.GetSubstitute().GetOperations() {
		if mapping.GetInterface() == a.iface && mapping.GetOperation() == a.name {
			return strings.TrimPrefix(mapping.GetWorkflow(), node.GetId()+"/")
		}
	}
	return ""
}

// lifecycleWorkflows returns the workflows of a node's substitute that deploy or
// undeploy it, in order. It returns none if the derived one does it all.
func (p *planner) lifecycleWorkflows(node *modelv1.Node, side string) []string {
	if node.GetSubstitute() == nil {
		return nil
	}
	operations := []string{"create", "configure", "start"}
	if side == undeployWorkflow {
		operations = []string{"stop", "delete"}
	}
	usual := p.model.GetTypes().GetNode()[node.GetType()].GetInterfaces()[nodeInterface] != nil
	var names []string
	for _, operation := range operations {
		var name string
		for _, mapping := range node.GetSubstitute().GetOperations() {
			if !usual || mapping.GetInterface() == nodeInterface {
				name = cmp.Or(name, mappedWorkflow(node, action{iface: mapping.GetInterface(), name: operation}))
			}
		}
		if operation == "create" || operation == "delete" {
			name = cmp.Or(name, side)
		}
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if slices.Equal(names, []string{side}) && p.model.GetWorkflows()[scoped(node.GetId(), side)] == nil {
		return nil
	}
	return names
}

// derivation is a copy of the part of a derived graph that concerns some nodes.
type derivation struct {
	*expansion
	side      string
	originals []*vertex
	// replaced has, for each vertex whose work a substitute's workflows do, the substituted node.
	replaced map[*vertex]*modelv1.Node
}

func (d *derivation) gather(nodes []*modelv1.Node, replacedBy *modelv1.Node) {
	for _, node := range nodes {
		for _, v := range d.derived[d.side][node.GetId()] {
			d.originals, d.replaced[v] = append(d.originals, v), replacedBy
		}
		outer := replacedBy
		if outer == nil && d.lifecycleWorkflows(node, d.side) != nil {
			outer = node
		}
		d.gather(d.nodesInside(node.GetId()), outer)
	}
}

// derive runs the derived deploy or undeploy of some nodes, and returns its end.
// Waits for other nodes are left out: the workflow says when the time has come.
func (x *expansion) derive(c caller, side string, nodes []*modelv1.Node, after *vertex) *vertex {
	d := &derivation{expansion: x, side: side, replaced: map[*vertex]*modelv1.Node{}}
	d.gather(nodes, nil)
	slices.SortFunc(d.originals, func(a, b *vertex) int { return cmp.Compare(a.rank, b.rank) })
	start := c.follow(x.junction(c, side+":begin"), after, modelv1.Branch_BRANCH_ENTER)
	copies, awaited := make(map[*vertex]*vertex, len(d.originals)), map[*vertex]bool{}
	for _, original := range d.originals {
		v := *original
		v.waits, v.followers, v.binds = nil, nil, nil
		for _, wait := range original.waits {
			if on := copies[wait.on]; on != nil {
				v.waitFor(on, wait.why)
				awaited[on] = true
			}
		}
		if len(v.waits) == 0 {
			c.follow(&v, start, modelv1.Branch_BRANCH_UNSPECIFIED)
		}
		copies[original] = x.add(c, &v)
	}
	last, ends := []*vertex{start}, map[*modelv1.Node]*vertex{}
	for _, original := range d.originals {
		v := copies[original]
		if outer := d.replaced[original]; outer != nil {
			if ends[outer] == nil {
				ends[outer] = d.standIn(c, outer, copies)
			}
			c.follow(v, ends[outer], modelv1.Branch_BRANCH_UNSPECIFIED).action = action{}
		}
		if !awaited[v] {
			last = append(last, v)
		}
	}
	return c.follow(x.junction(c, side+":end", after), x.junction(c, side+":done", last...), modelv1.Branch_BRANCH_RETURN)
}

// standIn runs a substitute's workflows as soon as its node is being created or stopped.
func (d *derivation) standIn(c caller, outer *modelv1.Node, copies map[*vertex]*vertex) *vertex {
	own := d.derived[d.side][outer.GetId()]
	last := copies[own[slices.IndexFunc(own, func(v *vertex) bool { return v.milestone && (v.state == creating || v.state == stopping) })]]
	c.site, c.standsFor, c.label = nil, outer.GetId(), strings.TrimPrefix(c.label+"/"+outer.GetId(), "/")
	for _, name := range d.lifecycleWorkflows(outer, d.side) {
		last = d.call(c, outer.GetId(), name, last)
	}
	return last
}
