package complete

import (
	"cmp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// triggerCompleter evaluates a trigger's values for each instance that they are
// about. What remains reads only attributes, and what the event reports.
type triggerCompleter struct {
	*completer
	model   *modelv1.Model
	policy  *modelv1.Policy
	written *modelv1.Trigger
	// name is "policy.trigger", within its topology.
	name string
}

// triggers completes those of a policy, and adds to the model what their actions need.
func (c *completer) triggers(model *modelv1.Model, policy *modelv1.Policy) []*modelv1.Trigger {
	var all []*modelv1.Trigger
	for _, written := range policy.GetTriggers() {
		t := messages.Shallow(written)
		all = append(all, t)
		if c.subtopology != "" {
			continue // A processor's nodes exist only while a run needs them.
		}
		tc := triggerCompleter{c, model, policy, written, policy.GetName() + "." + written.GetName()}
		t.Period, t.Watches, t.Stages = tc.period(), tc.watches(), tc.stages()
	}
	return all
}

func (c triggerCompleter) period() *modelv1.Value {
	written := c.written.GetPeriod()
	if written == nil || value.Known(written) {
		return written
	}
	d := &modelv1.Definition{Schema: &modelv1.Schema{Type: "scalar-unit.time"}, Required: true}
	period := c.settle(c.valueTask(nil, written, d, subject{kind: "the period of trigger", name: c.name}))
	if !value.Known(period) {
		c.diagnostics.Errorf(diag.Unsupported, written.GetRange(), "the period of trigger %q must be known before the deployment starts", c.name)
	}
	return period
}

// filtered returns the node templates that the target filter starts from. With no filter, that is all.
func (c triggerCompleter) filtered() []string {
	filter := c.written.GetTargetFilter()
	var names []string
	for _, t := range c.template.GetNodes() {
		if filter == nil || t.GetName() == filter.GetNode() || schema.Derives(c.types.GetNode(), t.GetType(), filter.GetNodeType()) {
			names = append(names, t.GetName())
		}
	}
	return names
}

// targets returns the node templates that the action is for.
func (c triggerCompleter) targets() []string {
	if len(c.policy.GetTargets())+len(c.policy.GetGroups()) > 0 {
		return c.policy.GetTargets()
	}
	return c.filtered()
}

func (c triggerCompleter) watched() []*entity {
	filter := c.written.GetTargetFilter()
	if filter == nil {
		return c.instances(c.targets())
	}
	nodes := c.instances(c.filtered())
	if filter.GetRequirement() == "" {
		return nodes
	}
	var targets []*entity
	seen := map[*entity]bool{nil: true}
	for _, e := range nodes {
		for _, l := range e.outgoing {
			if l.requirement.GetName() == filter.GetRequirement() && !seen[l.target] {
				targets, seen[l.target] = append(targets, l.target), true
			}
		}
	}
	return targets
}

func (c triggerCompleter) watches() []*modelv1.Watch {
	if value.Contains(c.written.GetCondition(), callsDefinedAtRunTime) {
		c.diagnostics.Warnf(diag.Unsupported, c.written.GetRange(), "the condition of trigger %q gives a run-time value to a function that is not built in, which is not supported", c.name)
		return nil
	}
	var watches []*modelv1.Watch
	for _, e := range c.watched() {
		capability, ok := c.watchedCapability(e)
		if !ok {
			continue
		}
		if condition, ok := aboutWatched(c.written.GetCondition(), e, capability); ok {
			watches = append(watches, &modelv1.Watch{Node: e.id, Capability: capability, Condition: c.value(e, condition)})
		}
	}
	return watches
}

// callsDefinedAtRunTime finds a call that an agent would answer once, and not for each event.
func callsDefinedAtRunTime(v *modelv1.Value) bool {
	_, builtIn := function.Lookup(v.GetCall().GetFunction())
	return v.GetCall() != nil && !builtIn && value.Contains(v, func(part *modelv1.Value) bool {
		return slices.Contains([]string{"get_attribute", "value"}, part.GetCall().GetFunction())
	})
}

// watchedCapability returns a node's own name for the filter's capability, if there is one.
func (c triggerCompleter) watchedCapability(e *entity) (name string, ok bool) {
	wanted, capabilities := c.written.GetTargetFilter().GetCapability(), e.typ.GetCapabilities()
	if wanted == "" || capabilities[wanted] != nil {
		return wanted, true
	}
	for candidate, d := range capabilities {
		if schema.Derives(c.types.GetCapability(), d.GetType(), wanted) {
			name = min(cmp.Or(name, candidate), candidate)
		}
	}
	return name, name != ""
}

// aboutWatched makes a condition read from the watched capability what that has. It
// is false if the node lacks something that the condition reads of SELF.
func aboutWatched(condition *modelv1.Value, e *entity, capability string) (rewritten *modelv1.Value, ok bool) {
	has := func(capability, name string) bool {
		return cmp.Or(e.definition(field{capability: capability, name: name, attribute: true}), e.definition(field{capability: capability, name: name})) != nil
	}
	var rewrite func(*modelv1.Value) *modelv1.Value
	rewrite = func(v *modelv1.Value) *modelv1.Value {
		name, path := v.GetCall().GetFunction(), v.GetCall().GetArguments()
		switch {
		case name != "get_attribute" && name != "get_property" || len(path) < 2 || path[0].GetText() != query.Self:
		case capability != "" && has(capability, path[1].GetText()):
			return value.InPlaceOf(value.Call(name, slices.Insert(slices.Clone(path), 1, value.Text(query.Capability), value.Text(capability))...), v)
		case len(path) == 2 && value.IsText(path[1]) && !has("", path[1].GetText()):
			ok = false
		}
		return value.Rewrite(v, rewrite)
	}
	if condition == nil {
		return nil, true
	}
	ok = true
	rewritten = rewrite(condition)
	return rewritten, ok
}

func (c triggerCompleter) value(self *entity, v *modelv1.Value) *modelv1.Value {
	return c.settleIn(&scope{completer: c.completer, self: self, validating: true}, v, subject{kind: "trigger", name: c.name})
}
