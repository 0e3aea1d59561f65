package access

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
)

// Visit guards and records a request to a REST API, whose paths name no project: a
// token acts in its own, or else in the default one. The token may be a bearer's, in
// X-Auth-Token, or Basic's password, and a [Gate.Pass] may stand for it.
func (g *Gate) Visit(r *http.Request, role accessv1.Role, do func(ctx context.Context, project string) error) error {
	v := &visit{gate: g, action: r.Pattern, address: r.RemoteAddr}
	text, err := g.redeem(credentialOf(r))
	if err != nil {
		return err
	}
	if text != "" {
		v.authorization = []string{scheme + " " + text}
	}
	ctx := r.Context()
	if v.caller, err = v.authenticate(ctx); v.caller == nil {
		return err
	}
	v.demand.role, v.demand.project = role, cmp.Or(v.caller.GetProject(), address.DefaultProject)
	if err := v.decide(ctx, err, func() details { return wildcardsOf(r) }); err != nil {
		return err
	}
	err = do(withCaller(ctx, v.caller), v.demand.project)
	v.end(ctx, err)
	return err
}

func credentialOf(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	if kind, text, _ := strings.Cut(r.Header.Get(header), " "); strings.EqualFold(kind, scheme) {
		return strings.TrimSpace(text)
	}
	return r.Header.Get("X-Auth-Token")
}

// wildcardsOf returns the ids in a path. What has a dot may be a token, and is left out.
func wildcardsOf(r *http.Request) details {
	d := details{}
	for segment := range strings.SplitSeq(r.Pattern, "/") {
		name := strings.Trim(segment, "{.}")
		if id := r.PathValue(name); id != "" && !strings.Contains(id, ".") {
			d[name] = clip(id)
		}
	}
	return d
}
