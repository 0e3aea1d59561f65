package plan

import (
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// MatchCalls returns, for each call of a model, the id of the former call of the
// same function with the same arguments, or "". Adding one call renumbers others.
func MatchCalls(former, model *modelv1.Model) map[string]string {
	stood, matches := map[string]string{}, map[string]string{}
	for _, call := range former.GetCalls() {
		stood[callKey(call, nil)] = call.GetId()
	}
	for _, call := range model.GetCalls() {
		// The calls among its arguments come before it, so they are matched already.
		matches[call.GetId()] = stood[callKey(call, matches)]
	}
	return matches
}

func callKey(call *modelv1.FunctionCall, renamed map[string]string) string {
	var rename func(*modelv1.Value) *modelv1.Value
	rename = func(v *modelv1.Value) *modelv1.Value {
		v = value.Rewrite(v, rename)
		if was, isCall := renamed[v.GetReference().GetOwner()]; isCall {
			result := topology.CallResult(was)
			result.Path = v.GetReference().GetPath()
			return value.Ref(result)
		}
		return v
	}
	return value.Key(rename(value.Call(call.GetFunction(), argumentsOf(call)...)))
}

func argumentsOf(call *modelv1.FunctionCall) (arguments []*modelv1.Value) {
	inputs := call.GetOperation().GetInputs()
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		arguments = append(arguments, value.OrNull(inputs[name].GetValue()))
	}
	return arguments
}

// addCalls marks the calls of defined functions whose results are not at hand, or may no longer hold.
func (c *changer) addCalls(touched map[string]bool) {
	if len(c.whole.model.GetCalls()) == 0 {
		return
	}
	answered := map[string]bool{}
	for _, a := range c.stands.GetAttributes() {
		answered[a.GetTarget().GetOwner()] = true
	}
	matches, stirred, outdated := MatchCalls(c.former.model, c.whole.model), c.stirred(), setOf(c.difference.GetOutdatedCalls())
	for _, call := range c.whole.model.GetCalls() {
		id := call.GetId()
		reads := slices.Collect(value.References(value.List(argumentsOf(call)...)))
		switch {
		case !answered[matches[id]] || outdated[matches[id]]:
		case c.readsAny(reads, stirred):
			c.reruns[id] = append(c.reruns[id], &modelv1.Rerun{Owner: id, Operation: topology.CallOperation, IfChanged: reads})
		default:
			continue
		}
		touched[id], stirred[id] = true, true
	}
}

// stirred returns the owners whose attributes the change may give other values.
func (c *changer) stirred() map[string]bool {
	owners := map[string]bool{}
	for id := range c.nodes {
		owners[id] = true
	}
	for id := range c.relationships {
		r := c.whole.topology.Relationship(id)
		owners[id], owners[r.GetSource()], owners[r.GetTarget()] = true, true, true
	}
	return owners
}

// readsAny reports whether some references lead, through the stubs that attributes hold, to one of the owners.
func (c *changer) readsAny(references []*modelv1.Reference, owners map[string]bool) bool {
	seen := map[topology.Attribute]bool{}
	for queue := slices.Clone(references); len(queue) > 0; queue = queue[1:] {
		if owners[queue[0].GetOwner()] {
			return true
		}
		if key := topology.AttributeOf(queue[0]); !seen[key] {
			seen[key], queue = true, slices.AppendSeq(queue, value.References(c.whole.topology.Initial(queue[0])))
		}
	}
	return false
}
