package complete

import (
	"strconv"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// addManagement gives the model its groups and policies. Workflows and triggers
// are evaluated when they run, so they stay as they are.
func (c *completer) addManagement(model *modelv1.Model) {
	for _, written := range c.template.GetGroups() {
		g, t, owner := shallow(written), c.types.GetGroup()[written.GetType()], "group "+strconv.Quote(written.GetName())
		g.Properties = c.settleOwn(g.GetProperties(), t.GetProperties(), subject{kind: "property", of: owner})
		g.Attributes = c.settleOwn(g.GetAttributes(), t.GetAttributes(), subject{kind: "attribute", of: owner})
		g.Members = c.instanceIDs(g.GetMembers())
		model.Groups = append(model.Groups, g)
	}
	for _, written := range c.template.GetPolicies() {
		p, t, owner := shallow(written), c.types.GetPolicy()[written.GetType()], "policy "+strconv.Quote(written.GetName())
		p.Properties = c.settleOwn(p.GetProperties(), t.GetProperties(), subject{kind: "property", of: owner})
		p.Targets = c.instanceIDs(p.GetTargets())
		model.Policies = append(model.Policies, p)
	}
	model.Workflows = c.template.GetWorkflows()
}

// settleOwn evaluates the values of a group or a policy.
func (c *completer) settleOwn(values map[string]*modelv1.Value, definitions map[string]*modelv1.Definition, about subject) map[string]*modelv1.Value {
	return c.settleAll(values, func(name string) *task {
		about.name = name
		return c.valueTask(nil, values[name], definitions[name], about)
	})
}

func (c *completer) instanceIDs(templates []string) []string {
	var ids []string
	for _, name := range templates {
		for _, e := range c.templates[name] {
			ids = append(ids, e.id)
		}
	}
	return ids
}

// passedInput is an input of an operation, which is named as "Interface.operation".
type passedInput struct{ operation, name string }

func passedInputs(template *modelv1.Template) map[passedInput]bool {
	passed := map[passedInput]bool{}
	add := func(activities []*modelv1.Activity) {
		for _, a := range activities {
			for name := range a.GetInputs() {
				passed[passedInput{a.GetCallOperation().GetInterface() + "." + a.GetCallOperation().GetOperation(), name}] = true
			}
		}
	}
	for _, w := range template.GetWorkflows() {
		for _, step := range w.GetSteps() {
			add(step.GetActivities())
		}
	}
	for _, p := range template.GetPolicies() {
		for _, trigger := range p.GetTriggers() {
			add(trigger.GetAction())
		}
	}
	return passed
}

// passedByCall reports whether an input is left for activities to give, each of
// which the parser has checked. The lifecycle calls its operations with none.
func (c *completer) passedByCall(operation, input string) bool {
	return c.passed[passedInput{operation, input}] && !strings.HasPrefix(operation, "Standard.") && !strings.HasPrefix(operation, "Configure.")
}
