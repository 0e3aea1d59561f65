package engine

import (
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// maxBlockers is how many of the operations that hold a step up are named.
const maxBlockers = 5

func (d *Deployment) runState() modelv1.RunState {
	s := d.schedule
	switch {
	case s.count(succeeded, skipped, bypassed, handled) == s.operations:
		return modelv1.RunState_RUN_STATE_SUCCEEDED
	case d.halt == enginev1.Halt_HALT_CANCEL && s.count(running) == 0:
		return modelv1.RunState_RUN_STATE_CANCELLED
	case s.count(ready, running) == 0:
		return modelv1.RunState_RUN_STATE_FAILED
	case d.halt == enginev1.Halt_HALT_INTERRUPT:
		return modelv1.RunState_RUN_STATE_INTERRUPTED
	default:
		return modelv1.RunState_RUN_STATE_RUNNING
	}
}

// Summary describes the deployment in constant time.
func (d *Deployment) Summary() *modelv1.Summary {
	return &modelv1.Summary{
		Name:         d.revision.GetName(),
		Uid:          d.revision.GetUid(),
		Run:          d.run,
		Revision:     d.revision.GetNumber(),
		Workflow:     d.plan.GetWorkflow(),
		WorkflowName: d.plan.GetName(),
		State:        d.runState(),
		Total:        d.schedule.operations,
		Done:         d.schedule.count(succeeded, skipped, bypassed, handled),
		Running:      d.schedule.count(running),
		Failed:       d.schedule.count(failed, unknown),
		Errands:      uint32(len(d.agenda.pending)),
		ErrandDue:    d.NextErrand() != nil,
		ErrandStreak: d.agenda.streak,
		Created:      timestamppb.New(d.created),
		Updated:      timestamppb.New(d.updated),
	}
}

// Status describes every node, and every operation of the run.
func (d *Deployment) Status() *modelv1.Status {
	status := &modelv1.Status{Summary: d.Summary(), Errands: d.Errands()}
	for _, node := range slices.Concat(d.Model().GetNodes(), d.departing()) {
		status.Nodes = append(status.Nodes, &modelv1.NodeStatus{
			Id: node.GetId(), Template: node.GetTemplate(), Type: node.GetType(), State: d.State(node.GetId()),
			CustomState: d.customState(node.GetId()),
		})
	}
	// A step waits only for earlier ones, so one pass finds what holds each up.
	blockers := make([][]string, len(d.plan.GetSteps()))
	for i, planned := range d.plan.GetSteps() {
		if d.schedule.steps[i].state == waiting {
			blockers[i] = d.blockersOf(planned, blockers)
		}
		if !plan.IsMilestone(planned) {
			step := d.Step(uint32(i))
			step.WaitsFor = blockers[i]
			status.Steps = append(status.Steps, step)
		}
	}
	return status
}

// departing returns the nodes that a change has yet to remove.
func (d *Deployment) departing() (nodes []*modelv1.Node) {
	for _, change := range d.documents.Difference.GetNodes() {
		if change.GetKind() == removed && !d.takenDown(change.GetId()) {
			nodes = append(nodes, d.change.former.Node(change.GetId()))
		}
	}
	return nodes
}

func (d *Deployment) blockersOf(planned *modelv1.Step, known [][]string) []string {
	var blockers []string
	for _, wait := range planned.GetWaits() {
		if done(d.schedule.steps[wait.GetStep()].state) {
			continue
		}
		ids := known[wait.GetStep()]
		if before := d.plan.GetSteps()[wait.GetStep()]; !plan.IsMilestone(before) {
			ids = []string{before.GetId()}
		}
		for _, id := range ids {
			if len(blockers) < maxBlockers && !slices.Contains(blockers, id) {
				blockers = append(blockers, id)
			}
		}
	}
	return blockers
}

// Step describes one operation, but not what it waits for.
func (d *Deployment) Step(index uint32) *modelv1.StepStatus {
	planned, step, attempt := d.plan.GetSteps()[index], d.schedule.steps[index], d.schedule.attempts[index]
	return &modelv1.StepStatus{
		Id:           planned.GetId(),
		Node:         planned.GetNode(),
		Relationship: planned.GetRelationship(),
		Operation:    plan.OperationName(planned),
		Placement:    planned.GetPlacement(),
		Range:        planned.GetRange(),
		State:        step.state,
		Since:        timestamppb.New(step.since),
		Started:      attempt.GetStarted(),
		Attempt:      attempt.GetNumber(),
		LastAttempt:  d.lastAttempt(index),
		Agent:        attempt.GetAgent().GetName(),
		Cause:        attempt.GetCause(),
		Tail:         attempt.GetTail(),
		Elapsed:      attempt.GetElapsed(),
	}
}
