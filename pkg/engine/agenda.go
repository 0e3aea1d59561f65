package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const (
	// maxErrands is how many errands can wait on one agenda.
	maxErrands = 200
	// maxPastErrands is how many are remembered after they have left it.
	maxPastErrands = 200
)

var errUndeploying = errors.New("the deployment is being undeployed")

// agenda is the work that Tutti starts by itself. Its messages are never changed.
type agenda struct {
	pending []*enginev1.Errand
	past    []*modelv1.ErrandStatus
	held    bool
	depth   uint32
	streak  uint32
	// What notifications have left.
	reactions []*modelv1.Reaction
	series    map[string]*enginev1.Series
}

func agendaOf(stored *enginev1.Agenda) agenda {
	a := agenda{
		pending: slices.Clone(stored.GetPending()), past: slices.Clone(stored.GetPast()),
		held: stored.GetHeld(), depth: stored.GetDepth(), streak: stored.GetStreak(),
		reactions: slices.Clone(stored.GetReactions()), series: map[string]*enginev1.Series{},
	}
	maps.Copy(a.series, stored.GetSeries())
	return a
}

func (a *agenda) proto() *enginev1.Agenda {
	if len(a.pending)+len(a.past)+len(a.reactions) == 0 {
		return nil
	}
	return &enginev1.Agenda{
		Pending: slices.Clone(a.pending), Past: slices.Clone(a.past), Held: a.held, Depth: a.depth, Streak: a.streak,
		Reactions: slices.Clone(a.reactions), Series: maps.Clone(a.series),
	}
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

// ErrandDepth returns how many errands in a row have led to the latest run.
func (d *Deployment) ErrandDepth() uint32 { return d.agenda.depth }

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
	d.agenda = agenda{
		pending: slices.Clone(previous.agenda.pending), past: previous.pastErrands(),
		reactions: slices.Clone(previous.agenda.reactions), series: d.stillWatched(previous.agenda.series),
	}
	switch id, next := d.plan.GetRequest(), previous.NextErrand(); {
	case next != nil && next.GetId() == id:
		begun := errandStatus(next, modelv1.ErrandState_ERRAND_STATE_BEGUN, now, "")
		begun.Run, d.agenda.depth, d.agenda.streak = d.run, next.GetDepth()+1, previous.agenda.streak+1
		d.agenda.end(begun)
	case d.agenda.knows(id):
		return fault.Newf(fault.ErrRefused, "it is not the turn of errand %s", id)
	case d.plan.GetWorkflow() == modelv1.Workflow_WORKFLOW_UNDEPLOY:
		for _, errand := range previous.agenda.pending {
			d.agenda.end(errandStatus(errand, modelv1.ErrandState_ERRAND_STATE_DROPPED, now, errUndeploying.Error()))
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

// addErrand records a refusal and does not return it, as whoever asks may not be there to tell.
func (t *turn) addErrand(errand *enginev1.Errand) error {
	alone := []*enginev1.Errand{errand}
	switch twins := t.waitingTwins(alone); {
	case errand.GetId() == "" || errand.GetKind() == nil:
		return fault.Newf(fault.ErrInvalid, "an errand needs an id and something to do")
	case t.agenda.knows(errand.GetId()):
	case twins != nil:
		merged := errandStatus(errand, modelv1.ErrandState_ERRAND_STATE_MERGED, t.now, "an equal errand was waiting")
		merged.MergedInto = twins[0]
		t.endErrand(merged)
	default:
		if _, err := t.enqueue(alone); err != nil {
			t.endErrand(errandStatus(errand, modelv1.ErrandState_ERRAND_STATE_REFUSED, t.now, err.Error()))
		}
	}
	return nil
}

// enqueue adds all the errands or none, and returns their ids.
func (t *turn) enqueue(errands []*enginev1.Errand) (ids []string, err error) {
	switch {
	case t.plan.GetWorkflow() == modelv1.Workflow_WORKFLOW_UNDEPLOY:
		return nil, errUndeploying
	case len(t.agenda.pending)+len(errands) > maxErrands:
		return nil, fmt.Errorf("the limit of %d waiting errands is reached", maxErrands)
	}
	for _, errand := range errands {
		errand = proto.CloneOf(errand)
		errand.Added, ids = timestamppb.New(t.now), append(ids, errand.GetId())
		t.emitAgenda(&enginev1.AgendaEvent{Kind: &enginev1.AgendaEvent_Added{Added: errand}})
	}
	return ids, nil
}

// waitingTwins returns the ids of pending errands that do the same work in the same order, or nil.
func (d *Deployment) waitingTwins(errands []*enginev1.Errand) (ids []string) {
	sameWork := func(a, b *enginev1.Errand) bool {
		return proto.Equal(&enginev1.Errand{Kind: a.GetKind()}, &enginev1.Errand{Kind: b.GetKind()})
	}
	for i := 0; i+len(errands) <= len(d.agenda.pending); i++ {
		// The first may be half planned, from what was so before this errand's cause.
		if twins := d.agenda.pending[i : i+len(errands)]; (i > 0 || !d.settled()) && slices.EqualFunc(twins, errands, sameWork) {
			for _, twin := range twins {
				ids = append(ids, twin.GetId())
			}
			break
		}
	}
	return ids
}

func (t *turn) dismiss(dismiss *enginev1.Dismiss) {
	switch next := t.NextErrand(); {
	case next == nil || next.GetId() != dismiss.GetErrand() || t.events != dismiss.GetEvents():
	case dismiss.GetState() == modelv1.ErrandState_ERRAND_STATE_WAITING:
		t.hold(true)
	default:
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
