package fleet_test

import (
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/fleet"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
)

const day = 24 * time.Hour

func TestExpiredTokensAreForgotten(t *testing.T) {
	r, _ := replicas(t)
	brief, lasting := invite(t, r, time.Hour, 1), invite(t, r, 3*day, 1)
	check(t, r.TidyAfter(t.Context(), 2*day))
	_, err := enrol(t, r, brief, "one", newKey(t))
	refused(t, err, fault.ErrUnauthenticated, "is not known")
	_, err = enrol(t, r, lasting, "two", newKey(t))
	check(t, err)
}

func TestARevokedAgentIsForgottenAndStaysOut(t *testing.T) {
	_, open := newStore(t)
	ctx, a, b, suspended := t.Context(), open("a:1"), open("b:1"), open("c:1")
	token, key := invite(t, a, fleet.MaxTokenLife, 2), newKey(t)
	gone, err := enrol(t, a, token, "gone", key)
	check(t, err)
	kept, err := enrol(t, a, token, "kept", newKey(t))
	check(t, err)
	_, err = suspended.Authenticate(ctx, gone)
	check(t, err)
	resume := suspended.Suspend()
	check(t, a.Revoke(ctx, address.Agent{Project: project, Name: "gone"}))

	check(t, b.TidyAfter(ctx, 29*day))
	_, err = b.Authenticate(ctx, gone)
	refused(t, err, fault.ErrUnauthenticated, "revoked")

	check(t, a.TidyAfter(ctx, 31*day))
	check(t, b.TidyAfter(ctx, 31*day))
	resume(31 * day)
	for _, r := range []*fleet.Registry{a, b, suspended, open("d:1")} {
		_, err = r.List(ctx, project, []string{"gone"})
		refused(t, err, fault.ErrNotFound, "no agent")
		_, err = r.Authenticate(ctx, gone)
		refused(t, err, fault.ErrForbidden, "does not know")
		_, err = r.Renew(ctx, &agentv1.RenewRequest{Project: project, Name: "gone", CertificateRequest: key})
		refused(t, err, fault.ErrForbidden, "does not know")
		_, err = enrol(t, r, token, "gone", key)
		refused(t, err, fault.ErrUnauthenticated, "is not known")
		_, err = r.Authenticate(ctx, kept)
		check(t, err)
	}
}
