package vnfm

import (
	"cmp"
	"context"
	"net/http"

	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

const (
	graceful = "GRACEFUL"
	forceful = "FORCEFUL"
)

// Begin accepts an operation on an instance, and returns without waiting for it.
func (m *Manager) Begin(
	ctx context.Context, project, id string, operation nfvv1.Operation, api uint32, request *structpb.Struct, conditions ...Condition,
) (*nfvv1.Occurrence, error) {
	at := placeOf(project, id)
	occurrenceID := at.newOccurrenceID()
	var begun *nfvv1.Occurrence
	err := m.dossiers.change(ctx, at, func(d *nfvv1.Dossier) (*nfvv1.Dossier, error) {
		if d.GetOccurrence().GetId() == occurrenceID {
			return nil, errUnchanged // an earlier try was written, though its answer was lost
		}
		if err := cmp.Or(checkExists(d, id), checkIdle(d), checkSuits(d.GetInstance(), operation)); err != nil {
			return nil, err
		}
		if err := checkConditions(d.GetInstance(), conditions); err != nil {
			return nil, err
		}
		begun = &nfvv1.Occurrence{
			Project: project, Id: occurrenceID, Instance: id, Operation: operation,
			Api: api, Request: request, Started: timestamppb.Now(), SecretNames: d.GetInstance().GetSecretNames(),
		}
		undertaking, err := m.undertake(ctx, d.GetInstance(), begun)
		if err == nil {
			err = m.checkReconfiguration(ctx, &nfvv1.Dossier{Occurrence: begun, Undertaking: undertaking})
		}
		if err == nil {
			err = m.retire(ctx, d)
		}
		if err != nil {
			return nil, err
		}
		d.Occurrence, d.Undertaking = begun, undertaking
		setOut(d)
		return d, nil
	})
	if err != nil {
		return nil, err
	}
	return begun, nil
}

// setOut gives an occurrence its first state. A modification needs no grant, and a run only if the VNF exists.
func setOut(d *nfvv1.Dossier) {
	if d.GetOccurrence().GetOperation() != nfvv1.Operation_OPERATION_MODIFY_INFO {
		enter(d, nfvv1.State_STATE_STARTING)
		return
	}
	enter(d, nfvv1.State_STATE_PROCESSING)
	if d.GetInstance().GetShape() == nil {
		complete(d, nil)
	}
}

var errStopped = fault.Newf(fault.ErrRefused, "the VNF is stopped: operate it to STARTED first")

func checkSuits(instance *nfvv1.Instance, operation nfvv1.Operation) error {
	switch instantiated := instance.GetShape() != nil; {
	case operation == nfvv1.Operation_OPERATION_MODIFY_INFO:
	case operation == nfvv1.Operation_OPERATION_INSTANTIATE:
		if instantiated {
			return fault.Newf(fault.ErrRefused, "the VNF instance is instantiated already")
		}
	case !instantiated:
		return fault.Newf(fault.ErrRefused, "the VNF instance is not instantiated")
	case instance.GetStopped() && operation != nfvv1.Operation_OPERATION_OPERATE && operation != nfvv1.Operation_OPERATION_TERMINATE:
		return errStopped
	}
	return nil
}

// Retry takes an occurrence that is FAILED_TEMP forward again.
func (m *Manager) Retry(ctx context.Context, project, id string) error {
	return m.resume(ctx, project, id, nfvv1.State_STATE_PROCESSING)
}

// Rollback takes the instance back to how it was before an occurrence that is FAILED_TEMP.
func (m *Manager) Rollback(ctx context.Context, project, id string) error {
	o, err := m.Occurrence(ctx, project, id)
	if err != nil {
		return err
	}
	if failedForNow(o) && o.GetOperation() == nfvv1.Operation_OPERATION_TERMINATE {
		// SOL003 has 404 for a task that an occurrence does not support.
		return fault.Newf(fault.ErrNotFound, "a termination cannot be rolled back: retry it, or fail it and terminate with FORCEFUL")
	}
	return m.resume(ctx, project, id, nfvv1.State_STATE_ROLLING_BACK)
}

func (m *Manager) resume(ctx context.Context, project, id string, state nfvv1.State) error {
	return m.amend(ctx, project, id, failedForNow, func(d *nfvv1.Dossier) {
		u := d.GetUndertaking()
		u.Retry = undoing(u) == (state == nfvv1.State_STATE_ROLLING_BACK)
		if !u.GetRetry() {
			u.Turns++
		}
		enter(d, state)
	})
}

// Fail gives up an occurrence that is FAILED_TEMP. The instance keeps its former
// shape, to which the next operation brings its resources.
func (m *Manager) Fail(ctx context.Context, project, id string) (*nfvv1.Occurrence, error) {
	var failed *nfvv1.Occurrence
	err := m.amend(ctx, project, id, failedForNow, func(d *nfvv1.Dossier) {
		if resources := d.GetInstance().GetResources(); d.GetInstance().GetShape() == nil {
			d.Abandoned = len(resources) == 0
			if !d.GetAbandoned() {
				// Half a VNF counts as instantiated, so that it is terminated and not forgotten.
				d.Instance = withResources(d.GetUndertaking().GetAfter(), resources)
			}
		}
		enter(d, nfvv1.State_STATE_FAILED)
		failed = d.GetOccurrence()
	})
	if err != nil {
		return nil, err
	}
	return failed, nil
}

// Cancel stops an occurrence that is under way. The mode is GRACEFUL or FORCEFUL.
func (m *Manager) Cancel(ctx context.Context, project, id, mode string) error {
	if mode != graceful && mode != forceful {
		if _, err := m.Occurrence(ctx, project, id); err != nil {
			return err
		}
		return fault.Newf(fault.ErrInvalid, "cancelMode must be GRACEFUL or FORCEFUL")
	}
	return m.amend(ctx, project, id, UnderWay, func(d *nfvv1.Dossier) {
		switch o := d.GetOccurrence(); {
		case o.GetState() == nfvv1.State_STATE_STARTING:
			o.Error, o.ErrorStatus = "the operation was cancelled", http.StatusConflict
			enter(d, nfvv1.State_STATE_ROLLED_BACK)
		case o.GetCancelMode() != forceful:
			o.CancelMode = mode
		}
	})
}

// amend changes the dossier of an occurrence whose state allows it.
func (m *Manager) amend(ctx context.Context, project, id string, allows func(*nfvv1.Occurrence) bool, change func(*nfvv1.Dossier)) error {
	return m.dossiers.change(ctx, placeOf(project, id), func(d *nfvv1.Dossier) (*nfvv1.Dossier, error) {
		o := d.GetOccurrence()
		if o.GetId() == id && allows(o) {
			change(d)
			return d, nil
		}
		if o == nil || o.GetId() != id {
			var err error
			if o, err = m.Occurrence(ctx, project, id); err != nil {
				return nil, err
			}
		}
		return nil, fault.Newf(fault.ErrRefused,
			"the operation is %s: retry, rollback and fail are for one that is FAILED_TEMP, and cancel for one under way", StateName(o.GetState()))
	})
}

func undoing(u *nfvv1.Undertaking) bool { return u.GetTurns()%2 == 1 }
