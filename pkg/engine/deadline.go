package engine

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// skipOverdue skips a ready step if its deadline has passed, and reports whether it did.
func (t *turn) skipOverdue(index uint32) bool {
	if deadline := t.plan.GetSteps()[index].GetDeadline(); deadline == nil || t.now.Before(deadline.AsTime()) {
		return false
	}
	t.emitFinished(&enginev1.Finished{Step: index, State: skipped, Cause: "there was no time left for it"})
	t.decideConditions()
	return true
}

// timedTask returns a step's task, with a timeout that does not outlast its deadline.
func (t *turn) timedTask(index uint32) (*modelv1.Task, error) {
	task, err := t.task(index)
	deadline := t.plan.GetSteps()[index].GetDeadline()
	if err != nil || deadline == nil {
		return task, err
	}
	// Zero would mean no timeout.
	left := max(deadline.AsTime().Sub(t.now).Round(time.Millisecond), time.Millisecond)
	if own := task.GetTimeout().AsDuration(); own == 0 || left < own {
		task.Timeout = durationpb.New(left)
	}
	return task, nil
}
