package engine

import (
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Decision is the engine's answer to an input. Its events are already applied.
type Decision struct {
	Events []*enginev1.Event
	// Tasks go to the agent that asked, once the events are stored.
	Tasks []*modelv1.Task
	// Reaction answers a notification.
	Reaction *modelv1.Reaction
}

// Decide handles any input but a Begin or a Revise. One that is refused changes nothing.
func (d *Deployment) Decide(now time.Time, input *enginev1.Input) (Decision, error) {
	turn := &turn{Deployment: d, now: now}
	var err error
	switch input := input.GetKind().(type) {
	case *enginev1.Input_Claim:
		turn.claim(input.Claim)
	case *enginev1.Input_Repeat:
		turn.repeat(input.Repeat.GetTask())
	case *enginev1.Input_Finish:
		err = turn.finish(input.Finish)
	case *enginev1.Input_Resume:
		if !d.Answered(input.Resume.GetId()) {
			err = turn.resume(input.Resume)
		}
	case *enginev1.Input_Halt:
		err = turn.stop(input.Halt)
	case *enginev1.Input_Force:
		turn.force()
	case *enginev1.Input_Abandon:
		turn.abandon(input.Abandon)
	case *enginev1.Input_FailBinding:
		err = turn.failBinding(input.FailBinding)
	case *enginev1.Input_Errand:
		err = turn.addErrand(input.Errand)
	case *enginev1.Input_Notify:
		err = turn.notify(input.Notify)
	case *enginev1.Input_Dismiss:
		turn.dismiss(input.Dismiss)
	default:
		err = fault.Newf(fault.ErrInvalid, "the engine has no rule for the input %T", input)
	}
	if err == nil {
		turn.holdOrRelease(input)
		turn.decideConditions()
	}
	return turn.decision, err
}

// turn is one decision in the making.
type turn struct {
	*Deployment
	now      time.Time
	decision Decision
}

func (t *turn) emit(event *enginev1.Event) {
	t.apply(t.now, event)
	t.decision.Events = append(t.decision.Events, event)
}

func (t *turn) emitFinished(finished *enginev1.Finished) {
	if !done(finished.GetState()) && !finished.GetRetried() && t.pressesOn(finished.GetStep()) {
		finished.State = skipped
	}
	t.emit(&enginev1.Event{Kind: &enginev1.Event_Finished{Finished: finished}})
}

func (t *turn) claim(claim *enginev1.Claim) {
	queue := address.QueueOf(claim.GetQueue())
	for uint32(len(t.decision.Tasks)) < claim.GetSlots() && t.HasWork(queue) {
		index, _ := t.schedule.first(queue)
		if t.skipOverdue(index) {
			continue
		}
		t.emit(&enginev1.Event{Kind: &enginev1.Event_Claimed{Claimed: &enginev1.Claimed{Step: index, Agent: claim.GetAgent()}}})
		task, err := t.timedTask(index)
		if err != nil {
			t.emitFinished(&enginev1.Finished{Step: index, State: failed, Cause: err.Error(), NeverStarted: true})
			t.decideConditions()
			continue
		}
		t.decision.Tasks = append(t.decision.Tasks, task)
	}
}

func (t *turn) repeat(id *modelv1.TaskId) {
	index, isRunning := t.runningStep(id)
	if !isRunning || t.halt != enginev1.Halt_HALT_UNSPECIFIED {
		return
	}
	task, err := t.timedTask(index)
	if err != nil {
		// An attribute has changed since the claim. The agent may have the task.
		t.emitFinished(&enginev1.Finished{Step: index, State: unknown, Cause: err.Error()})
		return
	}
	t.decision.Tasks = append(t.decision.Tasks, task)
}

var stateAfter = map[modelv1.Outcome]modelv1.StepState{
	modelv1.Outcome_OUTCOME_SUCCEEDED: succeeded,
	modelv1.Outcome_OUTCOME_FAILED:    failed,
	modelv1.Outcome_OUTCOME_CANCELLED: cancelled,
	modelv1.Outcome_OUTCOME_UNKNOWN:   unknown,
}

func (t *turn) finish(finish *enginev1.Finish) error {
	index, isRunning := t.runningStep(finish.GetTask())
	result := finish.GetResult()
	state, ok := stateAfter[result.GetOutcome()]
	switch {
	case !ok:
		return fault.Newf(fault.ErrInvalid, "the result has no outcome")
	case !isRunning:
		// Agents repeat a report until it is acknowledged.
		return nil
	case t.schedule.attempts[index].GetAgent().GetName() != finish.GetAgent():
		return fault.Newf(fault.ErrRefused, "the agent %q did not claim this task", finish.GetAgent())
	}
	finished := &enginev1.Finished{
		Step: index, State: state, Cause: result.GetCause(), NeverStarted: result.GetNeverStarted(), Elapsed: result.GetElapsed(),
	}
	if state == succeeded {
		var err error
		if finished.Assignments, finished.Cause, err = t.harvestShare(index, result); err != nil {
			finished.State, finished.Cause = failed, err.Error()
		}
	}
	if finished.GetState() != succeeded {
		finished.Tail = strings.ToValidUTF8(string(result.GetTail()), "\uFFFD")
	}
	finished.Retried = finished.GetState() == failed && t.mayRetry(index) || state == cancelled && t.mayRedo(index)
	t.emitFinished(finished)
	// A retry gets a record of its own, or those who follow would miss the failure.
	if finished.GetState() == succeeded {
		t.decideConditions()
		t.claim(finish.GetNext())
	}
	return nil
}

func (t *turn) resume(resume *enginev1.Resume) error {
	repairs := resume.GetFailed() != enginev1.Remedy_REMEDY_UNSPECIFIED
	if t.halt == enginev1.Halt_HALT_CANCEL && !repairs {
		return nil
	}
	if t.halt == enginev1.Halt_HALT_CANCEL && t.schedule.count(running) > 0 {
		return fault.Newf(fault.ErrRefused, "the run is being cancelled: wait until its scripts have ended")
	}
	if resume.GetForced() {
		return t.resumeByForce(resume.GetId())
	}
	// Only going on after an interruption leaves a forced run forced.
	resumed := &enginev1.Resumed{Id: resume.GetId(), Forced: t.forced && !repairs}
	for i, step := range t.schedule.steps {
		var remedy enginev1.Remedy
		switch step.state {
		case failed, cancelled:
			remedy = resume.GetFailed()
		case unknown:
			remedy = resume.GetUnknown()
			if repairs && remedy == enginev1.Remedy_REMEDY_UNSPECIFIED {
				return fault.Newf(fault.ErrRefused,
					"nobody can know how %s ended: resume with --retry to run it again, or with --skip if it did its work",
					t.plan.GetSteps()[i].GetId())
			}
		}
		if remedy == enginev1.Remedy_REMEDY_SKIP && t.plan.GetSteps()[i].GetBinds() != "" {
			// Nobody can have bound it by hand, and its source cannot do without.
			remedy = enginev1.Remedy_REMEDY_RETRY
		}
		switch remedy {
		case enginev1.Remedy_REMEDY_RETRY:
			resumed.Retried = append(resumed.Retried, uint32(i))
		case enginev1.Remedy_REMEDY_SKIP:
			resumed.Skipped = append(resumed.Skipped, uint32(i))
		}
	}
	if t.halt != enginev1.Halt_HALT_UNSPECIFIED || len(resumed.GetRetried())+len(resumed.GetSkipped()) > 0 {
		t.emit(&enginev1.Event{Kind: &enginev1.Event_Resumed{Resumed: resumed}})
	}
	return nil
}

func (t *turn) stop(halt enginev1.Halt) error {
	if halt == enginev1.Halt_HALT_CANCEL && !t.Busy() && len(t.agenda.pending) > 0 {
		t.cancelErrands()
		return nil
	}
	state := t.runState()
	ended := state == modelv1.RunState_RUN_STATE_SUCCEEDED || state == modelv1.RunState_RUN_STATE_FAILED
	if ended && halt == enginev1.Halt_HALT_CANCEL {
		return fault.Newf(fault.ErrRefused, "%q has no run to cancel", t.revision.GetName().GetName())
	}
	// A cancel overrides an interruption, and not the reverse.
	if !ended && halt > t.halt {
		t.emit(&enginev1.Event{Kind: &enginev1.Event_Halted{Halted: halt}})
	}
	return nil
}

// runningStep returns the step that a task is the running attempt at.
func (d *Deployment) runningStep(id *modelv1.TaskId) (index uint32, ok bool) {
	index = d.schedule.tickets[id.GetTicket()]
	return index, d.schedule.running[index] && address.TaskOf(id) == address.TaskOf(d.taskID(index))
}
