package plan

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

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
