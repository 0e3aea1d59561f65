package plan

import (
	"cmp"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// steps turns a sorted graph into the steps of a plan. What waits for a joint
// takes over the joint's waits, unless that would multiply them: then the joint
// stays, as a milestone that repeats its node's state.
func steps(graph []*vertex) []*modelv1.Step {
	dependants := make([]int, len(graph))
	for _, v := range graph {
		for _, wait := range v.waits {
			dependants[wait.on.rank]++
		}
	}
	var (
		all      = make([]*modelv1.Step, 0, len(graph))
		index    = make([]uint32, len(graph)) // of each vertex's step
		bypassed = make([]bool, len(graph))
		waiter   = make([]*vertex, len(graph)) // the last to wait for each vertex
	)
	for _, v := range graph {
		var waits []edge
		add := func(e edge) {
			if waiter[e.on.rank] != v {
				waiter[e.on.rank] = v
				waits = append(waits, e)
			}
		}
		for _, wait := range v.waits {
			if !bypassed[wait.on.rank] {
				add(wait)
				continue
			}
			for _, inherited := range wait.on.waits {
				add(edge{inherited.on, strongerReason(wait.why, inherited.why)})
			}
		}
		v.waits = waits
		if !v.milestone && !v.action.exists() && v.binds == nil && (len(waits) <= 2 || dependants[v.rank] <= 1) {
			bypassed[v.rank] = true
			continue
		}
		index[v.rank] = uint32(len(all))
		all = append(all, step(v, index))
	}
	return all
}

// strongerReason picks the reason for two edges in a row. Any rule says more
// than the place of an operation in a lifecycle does.
func strongerReason(outer, inner *reason) *reason {
	if outer == nil || inner != nil && outer.isPlace() {
		return inner
	}
	return outer
}

func step(v *vertex, index []uint32) *modelv1.Step {
	s := &modelv1.Step{Id: v.id, Node: v.from().GetId(), State: v.state, Range: v.node.GetRange()}
	s.Former, s.Revision, s.IfChanged, s.BestEffort = v.former, v.revision, v.ifChanged, v.bestEffort
	switch {
	case v.action.exists():
		s.Interface, s.Operation, s.Placement = v.action.iface, v.action.name, v.placement
		s.Range, s.Share, s.Backing = cmp.Or(v.action.at(), s.GetRange()), v.share, v.backing
		if v.isCall {
			s.Range = v.node.GetRange() // the call
		}
		if v.relationship != nil {
			s.Relationship, s.State = v.relationship.GetId(), modelv1.NodeState_NODE_STATE_UNSPECIFIED
		}
	case v.binds != nil:
		s.Binds, s.Operation, s.Range = v.binds.GetId(), bindOperation, v.binds.GetRange()
		s.Placement = &modelv1.Placement{Rule: modelv1.PlacementRule_PLACEMENT_RULE_BINDING}
	case !v.milestone:
		s.Id += ":join"
	}
	if v.flow != nil {
		v.flow.describe(v, s)
	}
	s.Waits = make([]*modelv1.Wait, len(v.waits))
	for i, e := range v.waits {
		s.Waits[i] = &modelv1.Wait{Step: index[e.on.rank], Rule: modelv1.WaitRule_WAIT_RULE_LIFECYCLE}
		if e.why != nil {
			s.Waits[i].Rule, s.Waits[i].Subject, s.Waits[i].Range = e.why.rule, e.why.subject, e.why.at
			s.Waits[i].Branch = e.why.branch
		}
	}
	return s
}
