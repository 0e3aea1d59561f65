package engine

import (
	"maps"
	"slices"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// What the engine wants of agents follows from its state alone. So a message to
// an agent can be lost: the caller asks again, and sends another.

// HasWork reports whether an agent of the queue would be given a task.
func (d *Deployment) HasWork(queue address.Queue) bool {
	_, ok := d.schedule.first(queue)
	return ok && d.halt == enginev1.Halt_HALT_UNSPECIFIED
}

// Offers returns the queues that have work, in no particular order.
func (d *Deployment) Offers() []address.Queue {
	return slices.DeleteFunc(slices.Collect(maps.Keys(d.schedule.queues)), func(queue address.Queue) bool {
		return !d.HasWork(queue)
	})
}

// OffersAmong returns the queues on which any of the given steps is on offer.
func (d *Deployment) OffersAmong(steps []uint32) []address.Queue {
	var queues []address.Queue
	seen := map[address.Queue]bool{}
	for _, index := range steps {
		queue := address.QueueOf(d.plan.GetSteps()[index].GetPlacement().GetQueue())
		if d.schedule.steps[index].state == ready && !seen[queue] && d.HasWork(queue) {
			seen[queue] = true
			queues = append(queues, queue)
		}
	}
	return queues
}

// Claim is a task that an agent has taken and not finished.
type Claim struct {
	Task  *modelv1.TaskId
	Agent *enginev1.Claimant
	Since time.Time
	Step  *modelv1.Step
}

// Claims returns the unfinished tasks, in plan order.
func (d *Deployment) Claims() []Claim {
	var claims []Claim
	for _, index := range slices.Sorted(maps.Keys(d.schedule.running)) {
		claims = append(claims, Claim{d.taskID(index), d.schedule.attempts[index].GetAgent(), d.schedule.steps[index].since, d.plan.GetSteps()[index]})
	}
	return claims
}

// Halt returns why no more steps start. Under a cancel, claims are to be stopped.
func (d *Deployment) Halt() enginev1.Halt { return d.halt }

// Claimed returns the step that a task is the running attempt at, and the name of
// its agent. The step is nil if the task is not running.
func (d *Deployment) Claimed(task *modelv1.TaskId) (step *modelv1.Step, agent string) {
	index, ok := d.runningStep(task)
	if !ok {
		return nil, ""
	}
	return d.plan.GetSteps()[index], d.schedule.attempts[index].GetAgent().GetName()
}
