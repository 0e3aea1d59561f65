package change

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// lacks reports whether an id is that of a node which only the first side has.
func lacks(own, other side, id string) bool { return own.Node(id) != nil && other.Node(id) == nil }

// lastingGroups returns a side's groups without the nodes that come or go, which are reported as nodes.
func lastingGroups(own, other side) map[string]*modelv1.Group {
	groups := byName(own.Model().GetGroups())
	for name, group := range groups {
		group = proto.CloneOf(group)
		group.Members = slices.DeleteFunc(group.Members, func(id string) bool { return lacks(own, other, id) })
		groups[name] = group
	}
	return groups
}

// lastingPolicies is lastingGroups for policies. It leaves out the counts too.
func lastingPolicies(own, other side) map[string]*modelv1.Policy {
	passing := func(id string) bool { return lacks(own, other, id) }
	policies := byName(own.Model().GetPolicies())
	for name, policy := range policies {
		policy = proto.CloneOf(policy)
		policy.Targets = slices.DeleteFunc(policy.Targets, passing)
		for _, trigger := range policy.GetTriggers() {
			trigger.Watches = slices.DeleteFunc(trigger.Watches, func(w *modelv1.Watch) bool { return passing(w.GetNode()) })
			for _, stage := range trigger.GetStages() {
				stage.Targets = slices.DeleteFunc(stage.Targets, passing)
				maps.DeleteFunc(stage.GetAmounts(), func(id string, _ *modelv1.Value) bool { return passing(id) })
				if room := stage.GetRoom(); room != nil {
					room.Count = 0
				}
			}
		}
		policies[name] = policy
	}
	return policies
}
