package access

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

const (
	passPrefix = "tutti-pass."
	passLife   = time.Hour
)

// Pass exchanges an API token's id and text for OAuth2's access token. That is the
// token and a time, sealed with the store's key: so any replica can check it, nothing
// is stored, and it dies with the token.
func (g *Gate) Pass(r *http.Request, id, text string) (pass string, life time.Duration, err error) {
	token, err := pki.ParseToken(pki.APIToken, text)
	if err != nil || token.ID != id {
		return "", 0, unknownToken()
	}
	caller, err := g.Authenticate(r.Context(), token)
	if err != nil {
		if caller != nil {
			v := &visit{gate: g, action: r.Pattern, address: r.RemoteAddr, caller: caller}
			v.demand.project = caller.GetProject()
			v.note(r.Context(), accessv1.Outcome_OUTCOME_REFUSED, err)
		}
		return "", 0, err
	}
	life = passLife
	if expires := caller.GetExpires(); expires != nil {
		life = min(life, time.Until(expires.AsTime()))
	}
	return g.sealPass(token, time.Now().Add(life)), life, nil
}

func (g *Gate) sealPass(token pki.Token, until time.Time) string {
	return passPrefix + g.store.Key().SealUntil(token.Reveal(), passPrefix, until)
}

// redeem returns the text of the token behind a pass, and any other text as it is.
func (g *Gate) redeem(text string) (string, error) {
	encoded, isPass := strings.CutPrefix(text, passPrefix)
	if !isPass {
		return text, nil
	}
	token, err := g.store.Key().OpenUnexpired(encoded, passPrefix)
	switch {
	case errors.Is(err, seal.ErrExpired):
		return "", fault.Newf(fault.ErrUnauthenticated, "the access token has expired; get another from /oauth/token")
	case err != nil:
		return "", unknownToken()
	}
	return token, nil
}
