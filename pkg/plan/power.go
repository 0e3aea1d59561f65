package plan

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// A provider's operations on a machine that stays.
const (
	powerOn  = "power_on"
	powerOff = "power_off"
)

// Power plans to stop every node that stands and then the providers' machines, or to start
// those and then the nodes. The plan is nil if any diagnostic is an error.
func Power(standing *modelv1.Standing, on bool) (*modelv1.Plan, []*modelv1.Diagnostic) {
	stands := NewRecord(standing)
	p := stands.planner()
	p.extent = &extent{woven: map[string]bool{}, runs: func(*modelv1.Relationship, action) bool { return false }}
	for _, node := range p.model.GetNodes() {
		p.extent.woven[node.GetId()] = true
	}
	if !p.arrange() {
		return nil, p.diagnostics.All()
	}
	stands.assignRevisions(p)
	l, all := p.layout(nil), func(string) bool { return true }
	planned := &modelv1.Plan{Workflow: modelv1.Workflow_WORKFLOW_NAMED, Imperative: true}
	if on {
		keepOnly(p.deploy, starting, started, func(v *vertex) bool { return v.phase == phaseStart && stands.State(v.node.GetId()) != started })
		planned.Steps = sequence(p.powerSteps(powerOn, all), p.stepsWithProcessors(p.deploy, stands))
	} else {
		limitTo(stands, p.teardown)
		keepOnly(p.teardown, stopping, stopped, func(v *vertex) bool { return v.phase == -phaseStart })
		planned.Steps = sequence(p.stepsWithProcessors(p.teardown, stands), p.powerSteps(powerOff, all))
	}
	planned.Workspaces = stands.workspaces(l, queuesByRevision(planned.GetSteps(), anyStep))
	return planned, nil
}

// keepOnly leaves a graph its order, the milestones of two states, and the operations that run.
func keepOnly(graph []*vertex, during, after modelv1.NodeState, runs func(*vertex) bool) {
	for _, v := range graph {
		switch {
		case v.node.GetSubtopology() != "":
		case v.milestone && !isOutside(v.node) && (v.state == during || v.state == after):
		case v.action.exists() && runs(v):
		default:
			v.milestone, v.action, v.binds, v.state = false, action{}, nil, modelv1.NodeState_NODE_STATE_UNSPECIFIED
		}
	}
}

// powerSteps returns a step for each of the providers' machines that is chosen. None waits for another.
func (p *planner) powerSteps(name string, chosen func(node string) bool) (steps []*modelv1.Step) {
	for _, node := range p.model.GetNodes() {
		backing := p.backings[node.GetId()]
		if backing.GetAccount() == "" || !p.isCompute(node) || node.GetSubtopology() != "" || !chosen(node.GetId()) {
			continue
		}
		do := action{providerInterface, name, providerOperation(p.topology, node, backing, name)}
		v := &vertex{id: stepID(node.GetId(), do, action{}), node: node, action: do, backing: backing}
		v.placement = placeBacking(v)
		steps = append(steps, step(v, nil))
	}
	return steps
}

// Wake has a teardown or a change first start the machines that [Power] may have
// left stopped, where it has something to run on them or keeps them.
func Wake(planned *modelv1.Plan, standing *modelv1.Standing) {
	stands, changes := NewRecord(standing), planned.GetWorkflow() == modelv1.Workflow_WORKFLOW_CHANGE
	p := stands.planner()
	steps := p.powerSteps(powerOn, func(node string) bool {
		runsOnIt := func(s *modelv1.Step) bool { return s.GetPlacement().GetQueue().GetHost() == p.backings[node].GetHost() }
		state := stands.State(node)
		return (state == stopping || state == stopped) && (changes || slices.ContainsFunc(planned.GetSteps(), runsOnIt))
	})
	for _, s := range steps {
		// A machine that is gone must not keep the rest from going.
		s.Hook, s.BestEffort, s.Former = true, true, changes
	}
	planned.Steps = sequence(steps, planned.GetSteps())
}
