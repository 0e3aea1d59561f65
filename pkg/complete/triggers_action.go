package complete

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/trigger"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// stages cuts an action into runs. Scaling and healing are changes, and the
// activities between them become a workflow.
func (c triggerCompleter) stages() []*modelv1.Stage {
	var stages []*modelv1.Stage
	for rest := c.written.GetAction(); len(rest) > 0; {
		n := slices.IndexFunc(rest, func(a *modelv1.Activity) bool { return slices.Contains(trigger.Delegates(), a.GetDelegate()) })
		switch {
		case n < 0:
			return append(stages, c.workflowStage(rest))
		case n > 0:
			stages = append(stages, c.workflowStage(rest[:n]))
		}
		if a := rest[n]; a.GetDelegate() == trigger.Heal {
			stages = append(stages, &modelv1.Stage{Delegate: trigger.Heal, Targets: c.instanceIDs(c.targets())})
		} else {
			stages = append(stages, c.scalingStages(a)...)
		}
		rest = rest[n+1:]
	}
	return stages
}

func (c triggerCompleter) scalingStages(a *modelv1.Activity) []*modelv1.Stage {
	var stages []*modelv1.Stage
	for _, template := range c.targets() {
		first := c.firstOf(template)
		if first == nil {
			continue
		}
		written, room := cmp.Or(a.GetInputs()[trigger.AmountInput(a.GetDelegate())], value.Int(1)), c.room(first)
		stage := &modelv1.Stage{Delegate: a.GetDelegate(), Targets: []string{first.name()}, Amount: c.value(first, written), Room: room}
		if !value.Known(written) {
			for _, e := range c.templates[template] {
				put(&stage.Amounts, e.id, value.OrNull(c.value(e, written)))
			}
		}
		if room.GetLeast() >= room.GetMost() {
			c.diagnostics.Warnf(diag.CountOutOfRange, a.GetRange(), "trigger %q cannot scale %s, whose count can only be %d", c.name, first, room.GetCount()).
				Hintf("give it a count, occurrences, or a Scalable capability with a max_instances")
		}
		stages = append(stages, stage)
	}
	return stages
}

// firstOf returns the first instance of a node template, even if its count has left it out.
func (c *completer) firstOf(template string) *entity {
	if i := slices.IndexFunc(c.firsts, func(e *entity) bool { return e.template.GetName() == template }); i >= 0 {
		return c.firsts[i]
	}
	return nil
}

// room returns the count of the template whose first instance is given, and what it can be scaled to.
func (c *completer) room(first *entity) *modelv1.Room {
	count := len(c.templates[first.template.GetName()])
	if host := c.hosting(first).GetTarget(); c.populations[host] != nil {
		count /= max(1, len(c.templates[host]))
	}
	var limits []limit
	fixed := false
	c.settle(c.compute(subject{kind: "the bounds", owner: first}, first.template.GetRange(), func() *modelv1.Value {
		least, most := value.Null(), value.Null()
		if capability := c.scalableOf(first.typ); capability != "" {
			least = c.read(first, field{capability: capability, name: "min_instances"})
			most = c.read(first, field{capability: capability, name: "max_instances"})
		}
		limits, fixed = c.countLimits(first, least, most)
		return value.Null()
	}))
	if fixed {
		return &modelv1.Room{Count: uint32(count), Least: uint32(count), Most: uint32(count)}
	}
	room := &modelv1.Room{Count: uint32(count), Most: maxNodes}
	for _, l := range limits {
		if bound := uint32(min(max(l.count, 0), maxNodes)); l.upper {
			room.Most = min(room.GetMost(), bound)
		} else {
			room.Least = max(room.GetLeast(), bound)
		}
	}
	return room
}

// workflowStage gives the model a workflow with one step for each activity.
func (c triggerCompleter) workflowStage(activities []*modelv1.Activity) *modelv1.Stage {
	name := c.name
	for n := 2; c.template.GetWorkflows()[name] != nil || c.model.GetWorkflows()[c.scoped(name)] != nil; n++ {
		name = fmt.Sprintf("%s.%d", c.name, n)
	}
	w := &modelv1.ImperativeWorkflow{Range: c.written.GetRange(), Description: c.written.GetDescription(), Inside: c.inside()}
	wc, targets := workflowCompleter{c.completer, c.scoped(name), w}, c.instances(c.targets())
	for i, a := range activities {
		step := &modelv1.WorkflowStep{Name: fmt.Sprintf("%s.%d", c.written.GetName(), i+1), Range: a.GetRange(), Activities: []*modelv1.Activity{a}}
		switch {
		case a.GetInline() != "":
			step.Subjects = []*modelv1.Subject{c.inlining(wc, step, targets)}
		case a.GetOperation() != nil:
			step.Activities[0] = c.implement(name, i, a, targets)
			fallthrough
		default:
			for _, e := range targets {
				step.Subjects = append(step.Subjects, wc.subject(e, step))
			}
		}
		if i > 0 {
			w.Steps[i-1].OnSuccess = []string{step.GetName()}
		}
		w.Steps = append(w.Steps, step)
	}
	put(&c.model.Workflows, c.scoped(name), w)
	return &modelv1.Stage{Workflow: c.scoped(name)}
}

// inlining returns the one subject of an inlined workflow, which runs even if the targets have no instance.
func (c triggerCompleter) inlining(wc workflowCompleter, step *modelv1.WorkflowStep, targets []*entity) *modelv1.Subject {
	if len(targets) > 0 {
		return wc.subject(targets[0], step)
	}
	arguments := &modelv1.Arguments{}
	for name, written := range step.GetActivities()[0].GetInputs() {
		put(&arguments.Inputs, name, value.OrNull(wc.value(nil, written)))
	}
	return &modelv1.Subject{Arguments: []*modelv1.Arguments{arguments}}
}

// implement gives the targets an operation that a trigger defines in place, in an
// interface of the workflow's name. It returns the activity that calls it.
func (c triggerCompleter) implement(iface string, index int, a *modelv1.Activity, targets []*entity) *modelv1.Activity {
	name := fmt.Sprintf("action_%d", index+1)
	if a.GetOperation().GetImplementation() == nil {
		c.diagnostics.Warnf(diag.Unsupported, a.GetRange(), "this action of trigger %q has no effect: it has no implementation", c.name)
	}
	for _, e := range targets {
		for _, operation := range c.operations(e, iface, &modelv1.Interface{}, map[string]*modelv1.Operation{name: a.GetOperation()}) {
			own := c.triggered[e]
			if own[iface] == nil {
				put(&own, iface, &modelv1.Interface{Range: c.written.GetRange()})
			}
			put(&own[iface].Operations, name, operation)
			put(&c.triggered, e, own)
		}
	}
	call := &modelv1.OperationCall{Interface: iface, Operation: name}
	return &modelv1.Activity{Range: a.GetRange(), Kind: &modelv1.Activity_CallOperation{CallOperation: call}}
}

// withTriggered adds to an entity's interfaces those that triggers have given it.
func (c *completer) withTriggered(e *entity, own map[string]*modelv1.Interface) map[string]*modelv1.Interface {
	if c.triggered[e] == nil {
		return own
	}
	all := maps.Clone(c.triggered[e])
	maps.Copy(all, own)
	return all
}
