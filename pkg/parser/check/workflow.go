package check

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

func (c *Checker) groupsAndPolicies() {
	for _, g := range c.template.Groups {
		t := c.linker.Type(syntax.GroupKind, g.Type)
		c.fields(&site{self: &entity{typ: t, group: g}}, t, g.Properties, g.Attributes)
		c.interfaces(&site{self: anything()}, g.Interfaces)
	}
	for _, p := range c.template.Policies {
		t := c.linker.Type(syntax.PolicyKind, p.Type)
		c.fields(&site{self: &entity{typ: t, policy: p}}, t, p.Properties, nil)
		for _, trigger := range p.Triggers {
			c.trigger(p, trigger)
		}
	}
}

func (c *Checker) trigger(p *modelv1.Policy, t *modelv1.Trigger) {
	target := c.anyOf(p.Targets)
	watched := target
	if filter := t.TargetFilter; filter != nil {
		watched = anything()
		if filter.Node != "" && filter.Requirement == "" && filter.Capability == "" {
			watched = c.anyOf([]string{filter.Node})
		}
	}
	c.condition(&site{self: watched, tested: &modelv1.Schema{}}, "a condition", t.Condition)
	c.assigned(&site{self: watched}, "the period", "", t.Period, nil)
	c.activities(&site{self: target}, t.Action)
}

// anyOf returns what stands for each of some nodes. Of several, a name need only suit those that are acted on.
func (c *Checker) anyOf(nodes []string) *entity {
	if len(nodes) == 1 && c.templates()[nodes[0]] != nil {
		return c.templates()[nodes[0]]
	}
	return anything()
}

func (c *Checker) workflow(w *modelv1.ImperativeWorkflow) {
	c.definitions(&site{}, "input", w.Inputs)
	s := &site{inputs: w.Inputs}
	c.definitions(s, "output", w.Outputs)
	c.implementation(s, w.Implementation)
	for _, p := range w.Preconditions {
		c.condition(&site{self: c.workflowTarget(p.Target), inputs: w.Inputs}, "a condition", p.Condition)
	}
	for _, step := range w.Steps {
		s := &site{self: anything(), inputs: w.Inputs}
		if step.Target != nil {
			s.self = c.workflowTarget(step.Target)
		}
		c.condition(s, "a filter", step.Filter)
		c.activities(s, step.Activities)
	}
}

func (c *Checker) workflowTarget(t *modelv1.WorkflowTarget) *entity {
	if t == nil {
		return nil
	}
	node := c.anyOf([]string{t.Node})
	if t.Requirement == "" {
		return node
	}
	if relationships := c.outgoing(node, t.Requirement); len(relationships) == 1 {
		return relationships[0]
	}
	return anything()
}

func (c *Checker) activities(s *site, activities []*modelv1.Activity) {
	for _, a := range activities {
		var operation *modelv1.Operation
		if call := a.GetCallOperation(); call != nil {
			operation = s.self.operation(call.Interface, call.Operation)
		}
		definitions := operation.GetInputs()
		if inlined := c.template.Workflows[a.GetInline()]; inlined != nil {
			definitions = inlined.Inputs
		}
		c.values(s, "input", a.Inputs, definitions)
		c.operation(s, a.GetOperation())
	}
}
