// Package access decides who may do what: it keeps API tokens, guards the public
// API by the roles that its contracts declare, and records who did what.
package access

import (
	"context"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
)

// EveryProject is the project of a token that holds in all, and of a request that
// concerns the whole server.
const EveryProject = ""

type callerKey struct{}

// Caller returns the token of whoever calls. Outside a guarded call it is nil, which may do nothing.
func Caller(ctx context.Context) *accessv1.Token {
	caller, _ := ctx.Value(callerKey{}).(*accessv1.Token)
	return caller
}

func withCaller(ctx context.Context, caller *accessv1.Token) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// Allow refuses a caller who lacks a role in a project. The refusal is the same
// whatever that project holds.
func Allow(caller *accessv1.Token, role accessv1.Role, project string) error {
	switch own := caller.GetProject(); {
	case role == accessv1.Role_ROLE_UNSPECIFIED:
		return fault.Newf(fault.ErrForbidden, "no role may do this")
	case caller.GetRole() < role:
		return fault.Newf(fault.ErrForbidden, "this needs the role %s, and the token has the role %s", RoleName(role), RoleName(caller.GetRole()))
	case own == EveryProject || own == project:
		return nil
	case project == EveryProject:
		return fault.Newf(fault.ErrForbidden, "this needs a token for every project, and the token holds only in %q", own)
	default:
		return fault.Newf(fault.ErrForbidden, "the token holds only in the project %q, not in %q; choose the project with --project", own, project)
	}
}

// RoleName returns a role as users write it.
func RoleName(role accessv1.Role) string {
	return strings.ToLower(strings.TrimPrefix(role.String(), "ROLE_"))
}
