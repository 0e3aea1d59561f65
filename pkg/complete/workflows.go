package complete

import (
	"cmp"
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// workflowCompleter evaluates a workflow's values for each instance that they are
// about. What remains reads only attributes and the workflow's inputs.
type workflowCompleter struct {
	*completer
	name    string
	written *modelv1.ImperativeWorkflow
}

func (c *completer) workflow(name string, written *modelv1.ImperativeWorkflow) *modelv1.ImperativeWorkflow {
	wc := workflowCompleter{c, c.scoped(name), written}
	w := messages.Shallow(written)
	w.Inside, w.Inputs, w.Outputs, w.Preconditions, w.Steps = c.inside(), nil, nil, nil, nil
	for name, d := range written.GetInputs() {
		c.warnUnchecked(d)
		put(&w.Inputs, name, wc.input(name, d))
	}
	for _, p := range written.GetPreconditions() {
		p = messages.Shallow(p)
		for _, e := range wc.entities(p.GetTarget()) {
			p.Subjects = append(p.Subjects, &modelv1.Subject{Id: e.id, Condition: wc.value(e, p.GetCondition())})
		}
		if p.GetTarget() == nil {
			p.Subjects = []*modelv1.Subject{{Condition: wc.value(nil, p.GetCondition())}}
		}
		w.Preconditions = append(w.Preconditions, p)
	}
	for _, step := range written.GetSteps() {
		step = messages.Shallow(step)
		for _, e := range wc.entities(step.GetTarget()) {
			step.Subjects = append(step.Subjects, wc.subject(e, step))
		}
		w.Steps = append(w.Steps, step)
	}
	if written.GetImplementation() != nil {
		w.Operation = wc.operation()
	}
	for name, d := range written.GetOutputs() {
		c.warnUnchecked(d)
		put(&w.Outputs, name, withValue(d, wc.output(name, d), nil))
	}
	return w
}

// input gives an input with no default the value of the template's input of that name.
func (c workflowCompleter) input(name string, d *modelv1.Definition) *modelv1.Definition {
	input, about := messages.Shallow(d), subject{kind: "input", name: name}
	switch {
	case d.GetValue() != nil:
		input.Value = c.settle(c.valueTask(nil, d.GetValue(), d, about))
	case d.GetDefault() != nil:
		input.Default = c.settle(c.valueTask(nil, d.GetDefault(), d, about))
	case c.inputs[name] != nil && !value.IsNull(c.settle(c.inputs[name])):
		input.Default = c.settle(c.inputs[name])
	}
	return input
}

// entities returns the nodes or relationships that a target stands for.
func (c workflowCompleter) entities(target *modelv1.WorkflowTarget) []*entity {
	nodes := slices.Clip(c.templates[target.GetNode()])
	for _, g := range c.template.GetGroups() {
		if g.GetName() == target.GetGroup() {
			nodes = append(nodes, c.instances(g.GetMembers())...)
		}
	}
	if target.GetRequirement() == "" {
		return nodes
	}
	var links []*entity
	for _, e := range nodes {
		for _, l := range e.outgoing {
			if l.target != nil && l.requirement.GetName() == target.GetRequirement() {
				links = append(links, l)
			}
		}
	}
	return links
}

func (c workflowCompleter) subject(e *entity, step *modelv1.WorkflowStep) *modelv1.Subject {
	s := &modelv1.Subject{Id: e.id, Condition: c.value(e, step.GetFilter())}
	for _, a := range step.GetActivities() {
		call := a.GetCallOperation()
		arguments := &modelv1.Arguments{Interface: c.interfaceOf(e, call.GetInterface())}
		s.Arguments = append(s.Arguments, arguments)
		iface := e.assigned.GetInterfaces()[arguments.GetInterface()]
		operation := iface.GetOperations()[call.GetOperation()]
		if call != nil && operation.GetImplementation() == nil && (e.node == nil || e.inner == nil) {
			continue // The subject is passed over, and need not have what the inputs read.
		}
		for name, written := range a.GetInputs() {
			c.warnUnchecked(cmp.Or(operation.GetInputs()[name], iface.GetInputs()[name]))
			v := c.value(e, written)
			if v != nil && (operation.GetInputs()[name].GetSensitive() || iface.GetInputs()[name].GetSensitive() || schema.SensitiveName(name)) {
				c.secrets, v = append(c.secrets, written), value.MarkSensitive(v)
			}
			put(&arguments.Inputs, name, value.OrNull(v))
		}
	}
	return s
}

// interfaceOf returns an entity's own name for an interface that is called by name or by type.
func (c workflowCompleter) interfaceOf(e *entity, called string) string {
	interfaces := e.typ.GetInterfaces()
	if called != "" && interfaces[called] == nil {
		for _, name := range slices.Sorted(maps.Keys(interfaces)) {
			if schema.Derives(c.types.GetInterface(), interfaces[name].GetType(), called) {
				return name
			}
		}
	}
	return called
}

func (c workflowCompleter) value(self *entity, v *modelv1.Value) *modelv1.Value {
	return c.settleIn(&scope{completer: c.completer, self: self, workflow: c.written}, v, subject{kind: "workflow", name: c.name})
}

func (c workflowCompleter) operation() *modelv1.Operation {
	operation := &modelv1.Operation{Range: c.written.GetRange(), Implementation: c.implementation(nil, c.written.GetImplementation())}
	for name, d := range c.written.GetInputs() {
		put(&operation.Inputs, name, withValue(d, value.Ref(topology.WorkflowInput(name)), nil))
	}
	for name, d := range c.written.GetOutputs() {
		if d.GetValue() == nil {
			put(&operation.Outputs, name, c.operationOutputDefinition(nil, d))
		}
	}
	return operation
}

// output returns an output's value, else the attribute that it maps to, else what the implementation gives.
func (c workflowCompleter) output(name string, d *modelv1.Definition) *modelv1.Value {
	return cmp.Or(c.value(nil, d.GetValue()), c.operationOutputDefinition(nil, d).GetMapping(),
		value.Ref(&modelv1.Reference{Operation: topology.Workflow + "." + c.name, Name: name}))
}

// workflowInput answers get_input of one of the workflow's own inputs.
func (s *scope) workflowInput(call *modelv1.Value, arguments []*modelv1.Value) *modelv1.Value {
	name := arguments[0].GetText()
	reference := value.At(value.Ref(topology.WorkflowInput(name, arguments[1:]...)), call.GetRange())
	if s.workflow.GetInputs()[name].GetSensitive() {
		return value.MarkSensitive(reference)
	}
	return reference
}
