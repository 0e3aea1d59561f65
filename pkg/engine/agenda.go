package engine

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const (
	// MaxErrands is how many errands can wait on one agenda.
	MaxErrands = 200
	// maxPastErrands is how many are remembered after they have left it.
	maxPastErrands = 200
)

// agenda is the work that Tutti starts by itself. Its messages are never changed.
type agenda struct {
	pending []*enginev1.Errand
	past    []*modelv1.ErrandStatus
	held    bool
	depth   uint32
}

func agendaOf(stored *enginev1.Agenda) agenda {
	return agenda{slices.Clone(stored.GetPending()), slices.Clone(stored.GetPast()), stored.GetHeld(), stored.GetDepth()}
}

func (a *agenda) proto() *enginev1.Agenda {
	if len(a.pending)+len(a.past) == 0 {
		return nil
	}
	return &enginev1.Agenda{Pending: slices.Clone(a.pending), Past: slices.Clone(a.past), Held: a.held, Depth: a.depth}
}

func (a *agenda) apply(event *enginev1.AgendaEvent) {
	switch event := event.GetKind().(type) {
	case *enginev1.AgendaEvent_Added:
		a.pending = append(a.pending, event.Added)
	case *enginev1.AgendaEvent_Ended:
		a.end(event.Ended)
	case *enginev1.AgendaEvent_Held:
		a.held = event.Held
	}
}

func (a *agenda) end(status *modelv1.ErrandStatus) {
	a.pending = slices.DeleteFunc(a.pending, func(e *enginev1.Errand) bool { return e.GetId() == status.GetId() })
	a.past = append(a.past[max(0, len(a.past)+1-maxPastErrands):], status)
}

func (a *agenda) knows(id string) bool {
	return slices.ContainsFunc(a.pending, func(e *enginev1.Errand) bool { return e.GetId() == id }) ||
		slices.ContainsFunc(a.past, func(e *modelv1.ErrandStatus) bool { return e.GetId() == id })
}

// NextErrand returns the errand whose turn it is, or nil. The request that
// begins its run must have its id, which takes it off the agenda.
func (d *Deployment) NextErrand() *enginev1.Errand {
	if len(d.agenda.pending) == 0 || d.agenda.held || !d.settled() {
		return nil
	}
	return d.agenda.pending[0]
}

func (d *Deployment) settled() bool { return d.runState() == modelv1.RunState_RUN_STATE_SUCCEEDED }

// inheritAgenda carries the agenda into a run that is beginning. The errand that
// asked for the run leaves it in the same snapshot, and so runs once.
func (d *Deployment) inheritAgenda(previous *Deployment, now time.Time) error {
	d.agenda = agenda{pending: slices.Clone(previous.agenda.pending), past: previous.pastErrands()}
	switch id, next := d.plan.GetRequest(), previous.NextErrand(); {
	case next != nil && next.GetId() == id:
		begun := errandStatus(next, modelv1.ErrandState_ERRAND_STATE_BEGUN, now, "")
		begun.Run, d.agenda.depth = d.run, next.GetDepth()+1
		d.agenda.end(begun)
	case d.agenda.knows(id):
		return fault.Newf(fault.ErrRefused, "it is not the turn of errand %s", id)
	case d.plan.GetWorkflow() == modelv1.Workflow_WORKFLOW_UNDEPLOY:
		for _, errand := range previous.agenda.pending {
			d.agenda.end(errandStatus(errand, modelv1.ErrandState_ERRAND_STATE_DROPPED, now, "the deployment is being undeployed"))
		}
	}
	return nil
}

func (t *turn) emitAgenda(event *enginev1.AgendaEvent) {
	t.emit(&enginev1.Event{Kind: &enginev1.Event_Agenda{Agenda: event}})
}

func (t *turn) endErrand(status *modelv1.ErrandStatus) {
	t.emitAgenda(&enginev1.AgendaEvent{Kind: &enginev1.AgendaEvent_Ended{Ended: status}})
}

// addErrand returns the id under which the work waits.
func (t *turn) addErrand(errand *enginev1.Errand) (string, error) {
	switch twin := t.waitingTwin(errand); {
	case errand.GetId() == "" || errand.GetKind() == nil:
		return "", fault.Newf(fault.ErrInvalid, "an errand needs an id and something to do")
	case t.agenda.knows(errand.GetId()):
	case t.plan.GetWorkflow() == modelv1.Workflow_WORKFLOW_UNDEPLOY:
		t.endErrand(errandStatus(errand, modelv1.ErrandState_ERRAND_STATE_DROPPED, t.now, "the deployment is being undeployed"))
	case twin != nil:
		merged := errandStatus(errand, modelv1.ErrandState_ERRAND_STATE_MERGED, t.now, "an equal errand was waiting")
		merged.MergedInto = twin.GetId()
		t.endErrand(merged)
		return twin.GetId(), nil
	case len(t.agenda.pending) >= MaxErrands:
		t.endErrand(errandStatus(errand, modelv1.ErrandState_ERRAND_STATE_REFUSED, t.now, "the agenda is full"))
	default:
		added := proto.CloneOf(errand)
		added.Added = timestamppb.New(t.now)
		t.emitAgenda(&enginev1.AgendaEvent{Kind: &enginev1.AgendaEvent_Added{Added: added}})
	}
	return errand.GetId(), nil
}

// waitingTwin returns a pending errand that does the same work, or nil.
func (d *Deployment) waitingTwin(errand *enginev1.Errand) *enginev1.Errand {
	for i, other := range d.agenda.pending {
		// The first may be half planned, from what was so before this errand's cause.
		if (i > 0 || !d.settled()) && proto.Equal(&enginev1.Errand{Kind: other.GetKind()}, &enginev1.Errand{Kind: errand.GetKind()}) {
			return other
		}
	}
	return nil
}

func (t *turn) dismiss(dismiss *enginev1.Dismiss) {
	if next := t.NextErrand(); next != nil && next.GetId() == dismiss.GetErrand() && t.events == dismiss.GetEvents() {
		t.endErrand(errandStatus(next, dismiss.GetState(), t.now, dismiss.GetCause()))
	}
}

func (t *turn) cancelErrands() {
	for len(t.agenda.pending) > 0 {
		t.endErrand(errandStatus(t.agenda.pending[0], modelv1.ErrandState_ERRAND_STATE_DROPPED, t.now, "it was cancelled"))
	}
}

// holdOrRelease lets an interruption stop the agenda too, until someone asks for work again.
func (t *turn) holdOrRelease(input *enginev1.Input) {
	held := t.agenda.held
	switch input.GetKind().(type) {
	case *enginev1.Input_Halt:
		held = len(t.agenda.pending) > 0
	case *enginev1.Input_Resume, *enginev1.Input_Errand:
		held = false
	}
	t.hold(held)
}

func (t *turn) hold(held bool) {
	if held != t.agenda.held {
		t.emitAgenda(&enginev1.AgendaEvent{Kind: &enginev1.AgendaEvent_Held{Held: held}})
	}
}
