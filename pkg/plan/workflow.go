package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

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

func (x *expansion) steps(c caller, w *modelv1.ImperativeWorkflow, start, end *vertex) {
	within := func(step *modelv1.WorkflowStep) caller {
		own := c
		own.label, own.at = strings.TrimPrefix(c.label+"/"+step.GetName(), "/"), step.GetRange()
		own.handled = c.handled || len(step.GetOnFailure()) > 0
		return own
	}
	entries := make(map[string]*vertex, len(w.GetSteps()))
	for _, step := range w.GetSteps() {
		entries[step.GetName()] = x.junction(within(step), "begin")
	}
	for i, step := range w.GetSteps() {
		own := within(step)
		exit := x.step(own, w, i, entries[step.GetName()])
		for _, next := range slices.Concat(step.GetOnSuccess(), step.GetOnFailure()) {
			own.follow(entries[next], exit, branchTo(step, next))
		}
		if len(step.GetOnFailure()) == 0 {
			own.follow(end, exit, modelv1.Branch_BRANCH_RETURN)
		}
	}
	for _, entry := range entries {
		if len(entry.waits) == 0 {
			c.follow(entry, start, modelv1.Branch_BRANCH_UNSPECIFIED)
		}
	}
}

func branchTo(step *modelv1.WorkflowStep, next string) modelv1.Branch {
	switch {
	case !slices.Contains(step.GetOnFailure(), next):
		return modelv1.Branch_BRANCH_ON_SUCCESS
	case !slices.Contains(step.GetOnSuccess(), next):
		return modelv1.Branch_BRANCH_ON_FAILURE
	}
	return modelv1.Branch_BRANCH_ON_EITHER
}

// step gives each subject its own chain of activities, and returns where they have all ended.
func (x *expansion) step(c caller, w *modelv1.ImperativeWorkflow, index int, entry *vertex) *vertex {
	step := w.GetSteps()[index]
	var subjects []int
	var last []*vertex
	for i, s := range step.GetSubjects() {
		if !x.picks(step, w.GetInside(), s.GetId()) {
			continue
		}
		first := entry
		if s.GetCondition() != nil {
			filter := x.about(s.GetId(), FilterOperation, &flow{site: c.siteOf(index, i, 0), condition: FilterOperation, at: step.GetRange()})
			first = c.follow(x.add(c, filter), entry, modelv1.Branch_BRANCH_UNSPECIFIED)
		}
		subjects, last = append(subjects, i), append(last, first)
	}
	for k, a := range step.GetActivities() {
		c.at = a.GetRange()
		if a.GetInline() != "" && len(subjects) > 0 {
			inner := c
			inner.site = c.siteOf(index, subjects[0], k)
			end := x.call(inner, w.GetInside(), a.GetInline(), x.junction(c, "inline", last...))
			for i := range last {
				last[i] = c.follow(x.junction(c, "inlined", last[i]), end, modelv1.Branch_BRANCH_RETURN)
			}
			continue
		}
		for i, subject := range subjects {
			last[i] = x.activity(c, step, c.siteOf(index, subject, k), last[i])
		}
	}
	return x.junction(c, "end", append(last, entry)...)
}

// picks reports whether a step acts on a subject. For a group, an operation_host
// that is no keyword names the members to act on (1.3 section 3.6.27.1).
func (x *expansion) picks(step *modelv1.WorkflowStep, inside, subject string) bool {
	host, node := step.GetOperationHost(), x.topology.Node(subject)
	return host == "" || isHostKeyword(host) || node.GetTemplate() == scoped(inside, host) || x.topology.Is(node, host)
}

func isHostKeyword(host string) bool {
	return slices.Contains([]string{"SELF", "HOST", "SOURCE", "TARGET", "ORCHESTRATOR"}, host)
}

func (x *expansion) activity(c caller, step *modelv1.WorkflowStep, site *modelv1.Site, after *vertex) *vertex {
	subject, a := step.GetSubjects()[site.GetSubject()], step.GetActivities()[site.GetActivity()]
	node := x.topology.Node(subject.GetId())
	switch kind := a.GetKind().(type) {
	case *modelv1.Activity_SetState:
		v := x.about(subject.GetId(), kind.SetState, &flow{setState: kind.SetState, at: a.GetRange()})
		if node != nil {
			v.state = modelv1.NodeState(modelv1.NodeState_value["NODE_STATE_"+strings.ToUpper(kind.SetState)])
		}
		return c.follow(x.add(c, v), after, modelv1.Branch_BRANCH_UNSPECIFIED)
	case *modelv1.Activity_CallOperation:
		iface := subject.GetArguments()[site.GetActivity()].GetInterface()
		return x.operation(c, subject.GetId(), action{iface: iface, name: kind.CallOperation.GetOperation()}, step.GetOperationHost(), site, after)
	}
	if node == nil || !isProvided(a.GetDelegate()) {
		x.diagnostics.Errorf(diag.UnknownWorkflow, a.GetRange(), "Tutti has no workflow %q to delegate %s to", a.GetDelegate(), subject.GetId()).
			Hintf("a node can be delegated to deploy or undeploy")
		return after
	}
	return x.derive(c, a.GetDelegate(), []*modelv1.Node{node}, after)
}

// operation runs a subject's operation, or the workflow that its substitute maps that
// to. It returns after if there is neither.
func (x *expansion) operation(c caller, subject string, called action, host string, site *modelv1.Site, after *vertex) *vertex {
	if workflow := mappedWorkflow(x.topology.Node(subject), called); workflow != "" {
		c.site = site
		return x.call(c, subject, workflow, after)
	}
	a := implemented(x.topology.Interfaces(subject), called.iface, called.name)
	if !a.exists() {
		return after
	}
	if isHostKeyword(host) {
		a.operation = proto.CloneOf(a.operation)
		a.operation.Implementation.OperationHost = host
	}
	v := x.about(subject, a.String(), &flow{site: site})
	v.milestone, v.action = false, a
	if node := x.topology.Node(subject); node != nil && x.nodeAction(node, a.name).iface == a.iface {
		v.state = map[string]modelv1.NodeState{"create": creating, "start": starting, "stop": stopping, "delete": deleting}[a.name]
	}
	v.guest = x.guestFor(v.relationship, a.name)
	return c.follow(x.add(c, v), after, modelv1.Branch_BRANCH_UNSPECIFIED)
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
