package engine

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// Apply folds stored events into the state. It returns the operations whose
// state they changed, by index, in the order of each one's last change.
func (d *Deployment) Apply(at time.Time, events []*enginev1.Event) []uint32 {
	for _, event := range events {
		d.apply(at, event)
	}
	return d.Changed()
}

// Changed returns the operations whose state has changed since it was last
// called, in the order of each one's last change.
func (d *Deployment) Changed() []uint32 {
	seen := map[uint32]bool{}
	var changed []uint32
	for _, index := range slices.Backward(d.schedule.takeChanged()) {
		if !seen[index] {
			seen[index] = true
			changed = append(changed, index)
		}
	}
	slices.Reverse(changed)
	return changed
}

func (d *Deployment) apply(at time.Time, event *enginev1.Event) {
	// These are no progress of the run, so they make no plan stale.
	switch event := event.GetKind().(type) {
	case *enginev1.Event_Agenda:
		d.agenda.apply(event.Agenda)
		return
	case *enginev1.Event_Notified:
		d.applyNotified(event.Notified)
		return
	}
	d.events++
	d.updated = at
	switch event := event.GetKind().(type) {
	case *enginev1.Event_Claimed:
		before := d.schedule.attemptAt(event.Claimed.GetStep())
		d.schedule.record(event.Claimed.GetStep(), &enginev1.Attempt{
			Ticket: before.GetTicket(), Number: before.GetNumber() + 1, Starts: before.GetStarts() + 1, State: running,
			Agent: event.Claimed.GetAgent(), Started: timestamppb.New(at), Since: timestamppb.New(at),
			BeforeResume: before.GetBeforeResume(),
		})
	case *enginev1.Event_Finished:
		finished := event.Finished
		d.assign(d.plan.GetSteps()[finished.GetStep()], finished.GetAssignments())
		attempt := d.attemptIn(finished.GetStep(), finished.GetState(), at)
		attempt.Cause, attempt.Tail, attempt.Elapsed = finished.GetCause(), finished.GetTail(), finished.GetElapsed()
		if step := d.plan.GetSteps()[finished.GetStep()]; plan.IsBinding(step) || plan.IsCondition(step) {
			attempt.Number++ // Nothing claims these.
		}
		if finished.GetNeverStarted() {
			attempt.Starts--
		}
		if finished.GetRetried() {
			attempt.State = ready
		}
		d.schedule.record(finished.GetStep(), attempt)
	case *enginev1.Event_Resumed:
		d.halt, d.forced = enginev1.Halt_HALT_UNSPECIFIED, event.Resumed.GetForced()
		d.resumeID = event.Resumed.GetId()
		for _, index := range event.Resumed.GetRetried() {
			attempt := d.attemptIn(index, ready, at)
			attempt.BeforeResume = attempt.GetNumber()
			d.schedule.record(index, attempt)
		}
		for _, index := range event.Resumed.GetSkipped() {
			d.schedule.record(index, d.attemptIn(index, skipped, at))
		}
	case *enginev1.Event_Forced:
		d.forced = true
	case *enginev1.Event_Halted:
		d.halt = event.Halted
	}
}

// attemptIn returns a copy of a step's attempt, moved to another state.
func (d *Deployment) attemptIn(index uint32, state modelv1.StepState, at time.Time) *enginev1.Attempt {
	attempt := proto.CloneOf(d.schedule.attemptAt(index))
	attempt.State, attempt.Since = state, timestamppb.New(at)
	attempt.Cause, attempt.Tail, attempt.Elapsed = "", "", nil
	return attempt
}
