package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// The workflows that every topology has.
const (
	deployWorkflow   = "deploy"
	undeployWorkflow = "undeploy"
)

// The operations of the steps that the engine decides.
const (
	FilterOperation       = "filter"
	PreconditionOperation = "precondition"
)

// Bounds on what inlining may multiply a workflow to.
const (
	maxInlineDepth   = 32
	maxWorkflowSteps = 2_000_000
)

// flow is what an imperative workflow adds to a vertex.
type flow struct {
	site                *modelv1.Site
	condition, setState string
	at                  *modelv1.Range
	handled             bool
	// standsFor is the substituted node whose lifecycle the vertex is part of, if any.
	standsFor string
}

// describe completes the step of a vertex.
func (f *flow) describe(v *vertex, s *modelv1.Step) {
	s.Site, s.SetState, s.Range = f.site, f.setState, cmp.Or(f.at, s.GetRange())
	s.Handled = f.handled && (v.action.exists() || f.condition != "")
	if f.condition != "" || f.setState != "" {
		s.Relationship = v.relationship.GetId()
	}
	if f.condition != "" {
		s.Operation, s.Placement = f.condition, &modelv1.Placement{Rule: modelv1.PlacementRule_PLACEMENT_RULE_CONDITION}
	}
}

// expansion makes one graph of a workflow and all that it inlines. An on_failure
// path is in the graph like any other: the branches of the edges tell the engine
// which steps to pass over.
type expansion struct {
	*planner
	vertices []*vertex
	ids      map[string]int
	// derived has each node's vertices in the derived deploy and undeploy.
	derived map[string]map[string][]*vertex
}

// caller is the context in which a workflow is expanded.
type caller struct {
	site *modelv1.Site
	// label ends the ids of the steps, and path has the workflows that are being expanded.
	label     string
	path      []string
	at        *modelv1.Range
	handled   bool
	standsFor string
}

func (x *expansion) add(c caller, v *vertex) *vertex {
	if c.label != "" {
		v.id += "@" + c.label
	}
	if x.ids[v.id]++; x.ids[v.id] > 1 {
		v.id += fmt.Sprintf("#%d", x.ids[v.id])
	}
	own := *cmp.Or(v.flow, &flow{})
	own.handled, own.standsFor = c.handled, c.standsFor
	v.flow, x.vertices = &own, append(x.vertices, v)
	return v
}

// junction returns a milestone of no node.
func (x *expansion) junction(c caller, name string, after ...*vertex) *vertex {
	v := x.add(c, &vertex{id: name, milestone: true})
	for _, before := range after {
		c.follow(v, before, modelv1.Branch_BRANCH_UNSPECIFIED)
	}
	return v
}

func (c caller) follow(v, before *vertex, branch modelv1.Branch) *vertex {
	v.waitFor(before, &reason{rule: modelv1.WaitRule_WAIT_RULE_WORKFLOW, subject: c.label, at: c.at, branch: branch})
	return v
}

// call expands a workflow of the topology within a node, or of the template's own,
// and returns its end. The names deploy and undeploy are always there.
func (x *expansion) call(c caller, inside, name string, after *vertex) *vertex {
	w := x.model.GetWorkflows()[scoped(inside, name)]
	// Within the template's own deploy, the name can only mean the derived one.
	if again := slices.Contains(c.path, scoped(inside, name)); (w == nil || again) && isProvided(name) {
		return x.derive(c, name, x.nodesInside(inside), after)
	} else if again {
		x.diagnostics.Errorf(diag.WorkflowCycle, c.at, "workflow %q inlines itself, so it cannot be run", name)
		return after
	}
	if len(c.path) >= maxInlineDepth || len(x.vertices) > maxWorkflowSteps {
		x.diagnostics.Errorf(diag.LimitExceeded, c.at, "workflows may be inlined %d deep, and come to %d steps", maxInlineDepth, maxWorkflowSteps)
	}
	if x.diagnostics.Errors() > 0 {
		return after
	}
	name = scoped(inside, name)
	c.path, c.at = append(slices.Clip(c.path), name), w.GetRange()
	start := x.preconditions(c, w, c.follow(x.junction(c, name+":begin"), after, modelv1.Branch_BRANCH_ENTER))
	end := x.junction(c, name+":end", after)
	c.follow(end, start, modelv1.Branch_BRANCH_RETURN)
	start = c.follow(x.junction(c, name+":steps"), start, modelv1.Branch_BRANCH_ENTER)
	if w.GetOperation() != nil {
		a := action{topology.Workflow, name, w.GetOperation()}
		run := x.add(c, &vertex{id: a.String(), node: &modelv1.Node{Template: name}, action: a, flow: &flow{site: c.siteOf(0, 0, 0)}})
		c.follow(end, c.follow(run, start, modelv1.Branch_BRANCH_UNSPECIFIED), modelv1.Branch_BRANCH_RETURN)
	}
	x.steps(c, w, start, end)
	return end
}

func (c caller) siteOf(step, subject, activity int) *modelv1.Site {
	return &modelv1.Site{
		Workflow: c.path[len(c.path)-1], Step: uint32(step), Subject: uint32(subject), Activity: uint32(activity), Caller: c.site,
	}
}

func (x *expansion) preconditions(c caller, w *modelv1.ImperativeWorkflow, after *vertex) *vertex {
	tests := []*vertex{after}
	for i, p := range w.GetPreconditions() {
		for j, s := range p.GetSubjects() {
			test := x.about(s.GetId(), PreconditionOperation, &flow{site: c.siteOf(i, j, 0), condition: PreconditionOperation, at: p.GetRange()})
			tests = append(tests, c.follow(x.add(c, test), after, modelv1.Branch_BRANCH_UNSPECIFIED))
		}
	}
	return x.junction(c, c.path[len(c.path)-1]+":allowed", tests...)
}

// about returns a vertex that concerns a node or a relationship, and runs nothing on an agent.
func (x *expansion) about(subject, name string, f *flow) *vertex {
	r := x.topology.Relationship(subject)
	return &vertex{
		id: cmp.Or(subject, topology.Workflow) + ":" + name, milestone: true, flow: f,
		node: x.topology.Node(cmp.Or(r.GetSource(), subject)), relationship: r,
	}
}

func isProvided(workflow string) bool {
	return workflow == deployWorkflow || workflow == undeployWorkflow
}

// scoped returns the model's name for something in the topology that stands in for a node.
func scoped(inside, name string) string {
	if inside == "" {
		return name
	}
	return inside + "/" + name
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
