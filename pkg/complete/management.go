package complete

import (
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// collective is a group or a policy whose values are being evaluated.
type collective struct {
	// name is what messages call it.
	name       string
	typ        *modelv1.Type
	properties map[string]*task
}

// addManagement gives the model its groups, policies and workflows.
func (c *completer) addManagement(model *modelv1.Model) {
	for _, written := range c.template.GetGroups() {
		g := messages.Shallow(written)
		g.Name = c.scoped(g.GetName())
		own := &collective{name: "group " + strconv.Quote(g.GetName()), typ: c.types.GetGroup()[g.GetType()]}
		g.Properties, g.Members = c.collectiveProperties(own, g.GetProperties()), c.instanceIDs(g.GetMembers())
		g.Attributes = c.settleAll(written.GetAttributes(), func(name string) *task {
			return c.valueTask(nil, written.GetAttributes()[name], own.typ.GetAttributes()[name], subject{kind: "attribute", name: name, collective: own})
		})
		c.noteCollectiveChecks(own, "attribute", g.GetAttributes(), own.typ.GetAttributes())
		model.Groups = append(model.Groups, g)
	}
	for _, written := range c.template.GetPolicies() {
		p := messages.Shallow(written)
		p.Name, p.Inside, p.Groups = c.scoped(p.GetName()), c.inside(), nil
		for _, group := range written.GetGroups() {
			p.Groups = append(p.Groups, c.scoped(group))
		}
		own := &collective{name: "policy " + strconv.Quote(p.GetName()), typ: c.types.GetPolicy()[p.GetType()]}
		p.Properties, p.Targets = c.collectiveProperties(own, p.GetProperties()), c.instanceIDs(p.GetTargets())
		p.Triggers = c.triggers(model, written)
		model.Policies = append(model.Policies, p)
	}
	for name, w := range c.template.GetWorkflows() {
		put(&model.Workflows, c.scoped(name), c.workflow(name, w))
	}
}

func (c *completer) collectiveProperties(own *collective, written map[string]*modelv1.Value) map[string]*modelv1.Value {
	own.properties = make(map[string]*task, len(written))
	for name, v := range written {
		own.properties[name] = c.valueTask(nil, v, own.typ.GetProperties()[name], subject{kind: "property", name: name, collective: own})
	}
	values := c.settleAll(written, func(name string) *task { return own.properties[name] })
	c.noteCollectiveChecks(own, "property", values, own.typ.GetProperties())
	return values
}

// collectiveProperty answers get_property of SELF within a group or a policy.
func (s *scope) collectiveProperty(call, name *modelv1.Value, keys []*modelv1.Value) *modelv1.Value {
	own := s.collective
	d, t := own.typ.GetProperties()[name.GetText()], own.properties[name.GetText()]
	switch {
	case d == nil:
		s.diagnostics.Errorf(diag.InvalidPath, call.GetRange(), "get_property: %s has no property %s", own.name, value.Describe(name))
		return nil
	case t == nil:
		return value.Null()
	}
	return s.descend(call, s.result(t), d.GetSchema(), keys, subject{kind: "property", name: name.GetText(), collective: own})
}

func (c *completer) instances(templates []string) []*entity {
	var all []*entity
	for _, name := range templates {
		all = append(all, c.templates[name]...)
	}
	return all
}

func (c *completer) instanceIDs(templates []string) []string {
	var ids []string
	for _, e := range c.instances(templates) {
		ids = append(ids, e.id)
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
// which the parser has checked. The derived lifecycle calls its operations with none.
func (c *completer) passedByCall(operation, input string) bool {
	lifecycle := strings.HasPrefix(operation, "Standard.") || strings.HasPrefix(operation, "Configure.")
	return c.passed[passedInput{operation, input}] && (!lifecycle || c.template.GetWorkflows()["deploy"] != nil)
}
