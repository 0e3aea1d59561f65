package normalize

import (
	"maps"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

func (m *manager) addWorkflows(declared []*syntax.Workflow) {
	if len(declared) == 0 {
		return
	}
	// A step may inline any workflow, and needs to know its inputs.
	m.workflows = make(map[string]*modelv1.ImperativeWorkflow, len(declared))
	for _, d := range declared {
		m.workflows[d.Name.Text] = &modelv1.ImperativeWorkflow{
			Range: d.Name.Range, Description: d.Description, Metadata: d.Metadata,
			Inputs:         m.scope.Parameters(link.Input, d.Inputs),
			Outputs:        m.scope.Parameters(link.Output, d.Outputs),
			Implementation: m.scope.Implementation(d.Implementation),
		}
	}
	for _, d := range declared {
		w := m.workflows[d.Name.Text]
		for _, p := range d.Preconditions {
			target, subjects := m.workflowTarget(p.Target)
			if target.GetGroup() != "" {
				checkAssertions(p.Condition, subjects, m.diagnostics.Errorf)
			}
			if p.Condition.Test != nil {
				w.Preconditions = append(w.Preconditions, &modelv1.Precondition{Range: p.Range, Target: target, Condition: p.Condition.Test})
			}
		}
		for _, step := range d.Steps {
			w.Steps = append(w.Steps, m.step(w, step))
		}
		m.checkSuccessors(d)
	}
	m.checkInlining(declared)
	m.template.Workflows = m.workflows
}

func (m *manager) step(w *modelv1.ImperativeWorkflow, d *syntax.Step) *modelv1.WorkflowStep {
	target, subjects := m.workflowTarget(d.Target)
	if target.GetGroup() != "" {
		checkAssertions(d.Filter, subjects, m.diagnostics.Errorf)
	}
	return &modelv1.WorkflowStep{
		Name: d.Name.Text, Range: d.Name.Range, Target: target, Filter: d.Filter.Test,
		OperationHost: m.operationHost(target, d.OperationHost),
		Activities:    m.activities(site{scope: m.scope, subjects: subjects, inputs: w.Inputs}, d.Activities),
		OnSuccess:     texts(d.OnSuccess),
		OnFailure:     texts(d.OnFailure),
	}
}

func texts(names []syntax.Name) []string {
	var all []string
	for _, name := range names {
		all = append(all, name.Text)
	}
	return distinct(all)
}

// operationHost checks a step's operation_host against its kind of target (1.3 section 3.6.27.1).
func (m *manager) operationHost(target *modelv1.WorkflowTarget, host syntax.Name) string {
	allowed := []string{"SELF", "HOST", "ORCHESTRATOR"}
	if target.GetRequirement() != "" {
		allowed = []string{"SOURCE", "TARGET", "ORCHESTRATOR"}
	}
	switch {
	case target == nil, host.Text == "", slices.Contains(allowed, host.Text), target.Group != "" && m.templates[host.Text] != nil:
	case target.Group != "" && m.scope.Knows(syntax.NodeKind, host.Text):
		return m.scope.Resolve(syntax.NodeKind, host)
	default:
		if target.Group != "" {
			allowed = append(allowed, "a node template", "a node type")
		}
		m.diagnostics.Errorf(diag.InvalidOperationHost, host.Range, "the operation_host of this step cannot be %q", host.Text).
			Hintf("it can be: %s", strings.Join(allowed, ", "))
	}
	return host.Text
}

// checkSuccessors reports steps that are unknown, and those that would wait for themselves.
func (m *manager) checkSuccessors(d *syntax.Workflow) {
	names, successors := make([]string, len(d.Steps)), make(map[string][]syntax.Name, len(d.Steps))
	for i, step := range d.Steps {
		names[i], successors[step.Name.Text] = step.Name.Text, slices.Concat(step.OnSuccess, step.OnFailure)
	}
	for _, name := range names {
		for _, next := range successors[name] {
			if _, known := successors[next.Text]; !known && next.Text != "" {
				m.diagnostics.Errorf(diag.UnknownStep, next.Range, "workflow %q has no step %q", d.Name.Text, next.Text).
					Suggest(next.Text, maps.Keys(successors))
			}
		}
	}
	for _, next := range backEdges(names, successors) {
		m.diagnostics.Errorf(diag.WorkflowCycle, next.Range, "step %q follows itself, so it can never start", next.Text).
			Hintf("a step waits for all the steps that lead to it")
	}
}

// checkInlining only warns of a cycle: the standard's own example has one (2.0
// section 13.2.3.4), and the template's other workflows can still run.
func (m *manager) checkInlining(declared []*syntax.Workflow) {
	names, inlined := make([]string, len(declared)), map[string][]syntax.Name{}
	for i, d := range declared {
		names[i] = d.Name.Text
		for _, step := range d.Steps {
			for _, a := range step.Activities {
				if a.Kind == syntax.Inline {
					inlined[d.Name.Text] = append(inlined[d.Name.Text], a.Name)
				}
			}
		}
	}
	for _, name := range backEdges(names, inlined) {
		m.diagnostics.Warnf(diag.WorkflowCycle, name.Range, "workflow %q inlines itself, so it cannot be run", name.Text)
	}
}
