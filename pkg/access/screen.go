package access

import (
	"context"

	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
)

// Screen is an rpc.Screen. It refuses a call that has no valid token as the gate
// would, but before its request is read, and leaves all else to the gate.
func (g *Gate) Screen(ctx context.Context, fullMethod string) (known bool, err error) {
	rule := RuleOf(fullMethod)
	if rule.Role == accessv1.Role_ROLE_UNSPECIFIED {
		return false, nil
	}
	v := g.visit(ctx, rule, fullMethod)
	if v.caller, err = v.authenticate(ctx); err != nil && v.caller != nil {
		v.demand.project = v.caller.GetProject()
		v.note(ctx, accessv1.Outcome_OUTCOME_REFUSED, err)
	}
	return err == nil, err
}
