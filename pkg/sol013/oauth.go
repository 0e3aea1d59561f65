package sol013

import (
	"errors"
	"net/http"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// Anyone may send a form, so there is little room and time for it.
const (
	maxForm     = 8 << 10
	formTimeout = 10 * time.Second
)

// issueToken is the client credentials grant of RFC 6749, section 4.4.
func (a *API) issueToken(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(formTimeout))
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	// ONAP gives the grant type in the query. The secret is never taken from there.
	if r.ParseForm() != nil || r.Form.Get("grant_type") == "" {
		refuseToken(w, http.StatusBadRequest, "invalid_request", "send a form with grant_type=client_credentials")
		return
	}
	if r.Form.Get("grant_type") != "client_credentials" {
		refuseToken(w, http.StatusBadRequest, "unsupported_grant_type", "the only grant type is client_credentials")
		return
	}
	id, secret, basic := r.BasicAuth()
	if !basic {
		id, secret = r.PostForm.Get("client_id"), r.PostForm.Get("client_secret")
	}
	pass, life, err := a.gate.Pass(r, id, secret)
	switch {
	case errors.Is(err, fault.ErrUnauthenticated):
		challenge := `Bearer realm="tutti"`
		if basic {
			challenge = `Basic realm="tutti"`
		}
		w.Header().Set("WWW-Authenticate", challenge)
		refuseToken(w, http.StatusUnauthorized, "invalid_client", "the client's id and secret must be the id and the text of a valid API token")
	case err != nil:
		WriteProblem(w, r, err)
	default:
		w.Header().Set("Pragma", "no-cache")
		_ = WriteJSON(w, http.StatusOK, map[string]any{"access_token": pass, "token_type": "Bearer", "expires_in": int(life.Seconds())})
	}
}

// refuseToken writes what is both an error of OAuth2 and ProblemDetails.
func refuseToken(w http.ResponseWriter, status int, code, detail string) {
	body := Details(status, detail)
	body["error"], body["error_description"] = code, detail
	_ = WriteJSON(w, status, body)
}
