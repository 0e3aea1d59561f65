package vnfm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// start leads from STARTING to PROCESSING, or to ROLLED_BACK with nothing changed.
func (r driver) start(ctx context.Context, d *nfvv1.Dossier) error {
	granted := proto.CloneOf(d)
	err := r.obtainGrant(ctx, granted)
	var refusal grantError
	if ctx.Err() != nil || passing(ctx, err) && !errors.As(err, &refusal) {
		return cmp.Or(err, ctx.Err())
	}
	return r.advance(ctx, d, func(d *nfvv1.Dossier) {
		o := d.GetOccurrence()
		o.Grant, o.Warnings = granted.GetOccurrence().GetGrant(), granted.GetOccurrence().GetWarnings()
		if err != nil {
			o.Error, o.ErrorStatus = err.Error(), statusOf(err)
			enter(d, nfvv1.State_STATE_ROLLED_BACK)
			return
		}
		d.Undertaking = granted.GetUndertaking()
		enter(d, nfvv1.State_STATE_PROCESSING)
	})
}

// grantError is final even if its cause may pass, as the granter has had its patience.
type grantError struct{ error }

func (e grantError) Unwrap() error { return e.error }

// obtainGrant asks for leave, and completes the undertaking with the answer.
func (r driver) obtainGrant(ctx context.Context, d *nfvv1.Dossier) error {
	o, u := d.GetOccurrence(), d.GetUndertaking()
	changes, err := r.foresee(ctx, d)
	if err != nil {
		return err
	}
	for _, change := range changes {
		u.Touched = append(u.Touched, change.GetResource().GetId())
	}
	grant, err := r.granter.Grant(ctx, u.GetBefore(), o, u.GetAfter().GetShape(), changes)
	if err != nil {
		return grantError{err}
	}
	o.Grant = grant.ID
	// A termination takes nothing, so it breaks no condition.
	if len(grant.Unmet) > 0 && u.GetAfter().GetShape() != nil {
		return fault.Newf(fault.ErrInvalid, "the grant has %s, which no provider can keep to", strings.Join(grant.Unmet, ", "))
	}
	asked := proto.CloneOf(u.GetAfter())
	if err := adopt(u.GetAfter(), grant, o.GetOperation()); err != nil {
		return err
	}
	if err := r.chooseAccount(ctx, u); err != nil || proto.Equal(asked, u.GetAfter()) {
		return err
	}
	_, o.Warnings, err = r.engine.Preview(ctx, workOf(d))
	return err
}

// foresee returns what to ask leave for. Where only the grant can name the account, nothing can be planned yet, so that is the VNFCs.
func (r driver) foresee(ctx context.Context, d *nfvv1.Dossier) (changes []*nfvv1.ResourceChange, _ error) {
	if err := r.chooseAccount(ctx, d.GetUndertaking()); err == nil {
		changes, d.Occurrence.Warnings, err = r.engine.Preview(ctx, workOf(d))
		return changes, err
	} else if !errors.Is(err, fault.ErrInvalid) {
		return nil, err
	}
	counts := d.GetUndertaking().GetAfter().GetShape().GetCounts()
	for _, vdu := range slices.Sorted(maps.Keys(counts)) {
		for i := range counts[vdu] {
			changes = append(changes, &nfvv1.ResourceChange{Effect: nfvv1.Effect_EFFECT_ADDED, Resource: &nfvv1.Resource{
				Kind: nfvv1.ResourceKind_RESOURCE_KIND_COMPUTE, Id: fmt.Sprintf("%s_%d", vdu, i), Template: vdu,
			}})
		}
	}
	return changes, nil
}

// chooseAccount is for an instantiation. A VNF then stays where it is.
func (r driver) chooseAccount(ctx context.Context, u *nfvv1.Undertaking) (err error) {
	if u.GetBefore().GetShape() == nil {
		u.After.Account, err = r.engine.Account(ctx, r.at.project, vimIDs(u.GetAfter()))
	}
	return err
}

func statusOf(err error) uint32 {
	switch {
	case errors.Is(err, fault.ErrForbidden):
		return http.StatusForbidden
	case errors.Is(err, fault.ErrInvalid), errors.Is(err, fault.ErrNotFound):
		return http.StatusUnprocessableEntity
	case errors.Is(err, fault.ErrRefused):
		return http.StatusConflict
	case errors.Is(err, fault.ErrUnavailable):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}
