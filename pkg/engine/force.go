package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Forced reports whether the run is to be told of agents that are gone.
func (d *Deployment) Forced() bool {
	return d.forced || d.schedule.bestEffort > 0
}

// pressesOn reports whether a step that does not succeed is skipped. A cancel
// stops even a forced teardown.
func (d *Deployment) pressesOn(index uint32) bool {
	return d.halt != enginev1.Halt_HALT_CANCEL &&
		(d.plan.GetSteps()[index].GetBestEffort() || d.forced && d.plan.GetWorkflow() == modelv1.Workflow_WORKFLOW_UNDEPLOY)
}

func (t *turn) force() {
	if !t.Busy() {
		return
	}
	t.emit(&enginev1.Event{Kind: &enginev1.Event_Forced{Forced: &enginev1.Forced{}}})
	t.emit(&enginev1.Event{Kind: &enginev1.Event_Halted{Halted: enginev1.Halt_HALT_CANCEL}})
}

// resumeByForce tries a teardown's failed steps again. It skips the cancelled
// ones, which may hang again, and the unknown ones, which may have done their work.
func (t *turn) resumeByForce(id string) error {
	if t.plan.GetWorkflow() != modelv1.Workflow_WORKFLOW_UNDEPLOY {
		return fault.Newf(fault.ErrInvalid, "only a teardown can be forced to go on")
	}
	resumed := &enginev1.Resumed{Id: id, Forced: true}
	var givenUp []*enginev1.Finished
	for i, step := range t.schedule.steps {
		switch index := uint32(i); step.state {
		case failed:
			resumed.Retried = append(resumed.Retried, index)
		case cancelled, unknown:
			attempt := t.schedule.attempts[index]
			givenUp = append(givenUp, &enginev1.Finished{
				Step: index, State: skipped, Cause: cmp.Or(attempt.GetCause(), "it was ended early"), Tail: attempt.GetTail(),
			})
		}
	}
	t.emit(&enginev1.Event{Kind: &enginev1.Event_Resumed{Resumed: resumed}})
	for _, finished := range givenUp {
		t.emitFinished(finished)
	}
	return nil
}

func (t *turn) abandon(gone *enginev1.Abandon) {
	for _, index := range slices.Sorted(maps.Keys(t.schedule.running)) {
		agent := t.schedule.attempts[index].GetAgent().GetName()
		if (t.forced || t.plan.GetSteps()[index].GetBestEffort()) && slices.Contains(gone.GetAgents(), agent) {
			t.emitFinished(&enginev1.Finished{Step: index, State: unknown, Cause: fmt.Sprintf("the agent %q is gone, and the script may still run", agent)})
		}
	}
	for _, absent := range gone.GetQueues() {
		t.abandonQueue(address.QueueOf(absent))
	}
}

// abandonQueue skips the steps of a queue that may be skipped, and those that this makes ready.
func (t *turn) abandonQueue(queue address.Queue) {
	for again := true; again && t.HasWork(queue); t.decideConditions() {
		again = false
		for _, index := range slices.Sorted(slices.Values(*t.schedule.queues[queue])) {
			if t.schedule.steps[index].state == ready && t.pressesOn(index) {
				t.emitFinished(&enginev1.Finished{Step: index, State: skipped, Cause: "no agent serves " + queue.String()})
				again = true
			}
		}
	}
}
