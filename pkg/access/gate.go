package access

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// Gate authenticates, authorises and records calls.
type Gate struct {
	*Keyring
	// local is every caller, if the way in has a guard of its own.
	local *accessv1.Token
	log   *slog.Logger
}

// NewGate returns a gate that asks for tokens. An embedded one, which only its own
// user can reach, takes every caller for an admin of every project.
func NewGate(s *store.Store, embedded bool, log *slog.Logger) *Gate {
	g := &Gate{Keyring: NewKeyring(s), log: log}
	if embedded {
		g.local = &accessv1.Token{Id: "local", Name: cmp.Or(os.Getenv("USER"), "uid "+strconv.Itoa(os.Getuid())), Role: accessv1.Role_ROLE_ADMIN}
	}
	return g
}

// visit is one call's passage through the gate.
type visit struct {
	gate            *Gate
	rule            Rule
	action, address string
	// authorization has the values of that header.
	authorization []string

	caller  *accessv1.Token
	demand  demand
	details details
	// recorded means that the call is in the record as allowed.
	recorded bool
}

func (v *visit) authenticate(ctx context.Context) (*accessv1.Token, error) {
	if v.gate.local != nil {
		return v.gate.local, nil
	}
	token, err := shown(v.authorization)
	if err != nil {
		return nil, err
	}
	return v.gate.Authenticate(ctx, token)
}

// admit decides on a request, which is nil if there is none. What needs more than a
// viewer goes ahead only once it is in the record.
func (v *visit) admit(ctx context.Context, request proto.Message) (err error) {
	if v.caller, err = v.authenticate(ctx); v.caller == nil {
		return err
	}
	v.demand = v.rule.demandOf(v.caller, request)
	return v.decide(ctx, err, func() details { return detailsOf(request) })
}

// decide goes on from a known caller and demand. The error says why the caller's token has ended, if it has.
func (v *visit) decide(ctx context.Context, err error, named func() details) error {
	if err == nil {
		err = Allow(v.caller, v.demand.role, v.demand.project)
	}
	if err == nil && v.demand.project != EveryProject {
		if _, err := address.ParseProject(v.demand.project); err != nil {
			return err
		}
	}
	if err == nil && v.demand.role == accessv1.Role_ROLE_VIEWER {
		return nil
	}
	v.details = named()
	if err != nil {
		v.note(ctx, accessv1.Outcome_OUTCOME_REFUSED, err)
		return err
	}
	err = v.record(ctx, accessv1.Outcome_OUTCOME_ALLOWED, nil)
	v.recorded = err == nil
	// A full disk must not stand in the way of a backup.
	if v.rule.readOnly && errors.As(err, &store.FullError{}) {
		v.logInstead(accessv1.Outcome_OUTCOME_ALLOWED, err)
		return nil
	}
	return err
}

// end records that a call which was admitted has ended with an error, if it has.
func (v *visit) end(ctx context.Context, err error) {
	switch {
	case errors.Is(err, fault.ErrForbidden):
		v.note(ctx, accessv1.Outcome_OUTCOME_REFUSED, err)
	case err != nil && v.recorded:
		v.note(ctx, accessv1.Outcome_OUTCOME_FAILED, err)
	}
}

// note records what is already decided, even if the caller has gone.
func (v *visit) note(ctx context.Context, outcome accessv1.Outcome, cause error) {
	if err := v.record(context.WithoutCancel(ctx), outcome, cause); err != nil {
		v.logInstead(outcome, err)
	}
}

func (v *visit) logInstead(outcome accessv1.Outcome, err error) {
	v.gate.log.Warn("cannot record a call", "caller", v.caller.GetId(), "action", v.action, "outcome", outcome, "error", err)
}

func (v *visit) record(ctx context.Context, outcome accessv1.Outcome, cause error) error {
	entry := &accessv1.AuditEntry{
		Time: timestamppb.Now(), Caller: v.caller.GetId(), CallerName: v.caller.GetName(), Address: v.address,
		Action: clip(v.action), Project: clip(v.demand.project), Details: v.details, Outcome: outcome,
	}
	if cause != nil {
		entry.Code = rpc.ToStatus(cause).Code().String()
	}
	// A token writes to no other project's record, which it could flood.
	project := v.caller.GetProject()
	if project == EveryProject {
		project = entry.GetProject()
	}
	return v.gate.store.AppendAudit(ctx, project, entry)
}
