package engine

import (
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// Sequel returns what to complete the model with, for the binding steps that are
// ready, or nil if none is. The mandatory requirements come first. It shares
// nothing that the deployment will change.
func (d *Deployment) Sequel() *modelv1.Sequel {
	if len(d.schedule.due) == 0 || d.halt != enginev1.Halt_HALT_UNSPECIFIED {
		return nil
	}
	var mandatory, optional []string
	r, values := d.read(), attributes{}
	for _, late := range d.Model().GetLate() {
		if _, due := d.schedule.due[late.GetId()]; !due {
			continue
		}
		if late.GetOptional() {
			optional = append(optional, late.GetId())
		} else {
			mandatory = append(mandatory, late.GetId())
		}
		for _, read := range late.GetReads() {
			key := topology.AttributeOf(read.GetReference())
			if v := r.current(key).value; v != nil {
				values[key] = v
			}
		}
	}
	return &modelv1.Sequel{Earlier: d.Model(), Due: append(mandatory, optional...), Attributes: values.list()}
}

// Revise returns the same run with another model and plan. Each attempt moves to
// the step with its id, so tasks that are running go on. The binding steps whose
// requirements the model has decided succeed. d is left as it was.
func (d *Deployment) Revise(now time.Time, revise *enginev1.Revise, documents Documents) (*Deployment, error) {
	model, revised := documents.Model, documents.Plan
	if revise.GetBase() != d.revision.GetModel() || d.halt != enginev1.Halt_HALT_UNSPECIFIED {
		return nil, ErrStale
	}
	attempts := maps.Clone(d.schedule.attempts)
	for _, late := range model.GetLate() {
		if index, due := d.schedule.due[late.GetId()]; due && late.GetDecided() {
			before := d.schedule.attemptAt(index)
			attempts[index] = &enginev1.Attempt{
				Ticket: before.GetTicket(), Number: before.GetNumber() + 1, State: succeeded, Since: timestamppb.New(now),
			}
		}
	}
	snapshot, indices := d.Snapshot(), indicesByID(revised)
	clear(snapshot.GetAttempts())
	for _, index := range slices.Sorted(maps.Keys(attempts)) {
		id := d.plan.GetSteps()[index].GetId()
		moved, ok := indices[id]
		if !ok {
			return nil, fault.Newf(fault.ErrInvalid, "the revised plan has no place for %s, which has begun", id)
		}
		snapshot.Attempts[moved] = attempts[index]
	}
	snapshot.Revision = proto.CloneOf(d.revision)
	snapshot.Revision.Model, snapshot.Plan = revise.GetModel(), revise.GetPlan()
	snapshot.Events++
	snapshot.Updated = timestamppb.New(now)
	if d.change == nil {
		snapshot.Attributes = slices.Concat(revised.GetAttributes(), snapshot.GetAttributes())
	} else {
		snapshot.Standing, snapshot.Difference = revise.GetStanding(), revise.GetDifference()
		snapshot.Revision.Difference = revise.GetDifference()
	}
	next := Restore(snapshot, documents)
	return next, next.open(now)
}

// ChangedSince returns the operations that a revision has added, placed or
// moved to another state, in plan order.
func (d *Deployment) ChangedSince(before *Deployment) []uint32 {
	indices := indicesByID(before.plan)
	var changed []uint32
	for i, step := range d.plan.GetSteps() {
		was, known := indices[step.GetId()]
		if !plan.IsMilestone(step) && (!known || before.schedule.steps[was].state != d.schedule.steps[i].state ||
			!proto.Equal(before.plan.GetSteps()[was].GetPlacement(), step.GetPlacement())) {
			changed = append(changed, uint32(i))
		}
	}
	return changed
}

func indicesByID(p *modelv1.Plan) map[string]uint32 {
	indices := make(map[string]uint32, len(p.GetSteps()))
	for i, step := range p.GetSteps() {
		indices[step.GetId()] = uint32(i)
	}
	return indices
}

func (t *turn) failBinding(failure *enginev1.FailBinding) error {
	index, due := t.schedule.due[failure.GetRequirement()]
	if !due || failure.GetBase() != t.revision.GetModel() {
		return ErrStale
	}
	t.emitFinished(&enginev1.Finished{Step: index, State: failed, Cause: failure.GetCause()})
	return nil
}
