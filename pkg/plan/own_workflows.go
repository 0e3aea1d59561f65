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

// checkLifecycleInputs reports what deploy and undeploy need, and nobody can give them.
func (p *planner) checkLifecycleInputs() {
	for _, workflow := range []string{deployWorkflow, undeployWorkflow} {
		for name, d := range p.model.GetWorkflows()[workflow].GetInputs() {
			if d.GetRequired() && cmp.Or(d.GetValue(), d.GetDefault()) == nil {
				p.diagnostics.Errorf(diag.MissingInput, d.GetRange(), "input %q of workflow %q is required, but has no value", name, workflow).
					Hintf("give it a default, or give the template an input of that name")
			}
		}
	}
}

// refuseWorkflows refuses to build or tear down what a template's own workflow would.
// Nothing says which part of such a workflow concerns only some of its nodes.
func (c *changer) refuseWorkflows() {
	refuse := func(p *planner, side, verb string, v *vertex) bool {
		// A new undeploy counts too: if this change stopped half-way, it would not know of what was left.
		w := cmp.Or(c.whole.model.GetWorkflows()[side], p.governing(v.node, side))
		if w != nil {
			c.whole.diagnostics.Errorf(diag.Unsupported, w.GetRange(), "this change would %s %s, and the template's own %s workflow cannot be run in part", verb, v.owner(), side).
				Hintf("undeploy and deploy again; or change only what modify, configure, start or target_changed reads")
		}
		return w != nil
	}
	for _, v := range c.gone {
		if v.relationship == nil && v.state == deleted && !isOutside(v.node) || v.action.exists() {
			if refuse(c.former, undeployWorkflow, "tear down", v) {
				return
			}
		}
	}
	for _, v := range c.next.deploy {
		builds := !c.isRunning(v.node.GetId()) || v.relationship != nil && c.isNewRelationship(v.relationship)
		if builds && v.action.exists() && !v.isCall && refuse(c.whole, deployWorkflow, "build", v) {
			return
		}
	}
}

// governing returns the workflow that deploys or undeploys a node in place of the derived one, or nil.
func (p *planner) governing(node *modelv1.Node, side string) *modelv1.ImperativeWorkflow {
	for ; node != nil; node = p.topology.Node(node.GetInside()) {
		for _, name := range p.lifecycleWorkflows(node, side) {
			if w := p.model.GetWorkflows()[scoped(node.GetId(), name)]; w != nil {
				return w
			}
		}
	}
	return p.model.GetWorkflows()[side]
}
