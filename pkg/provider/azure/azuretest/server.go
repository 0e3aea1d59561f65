package azuretest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// Every so many requests one is throttled, and every so many writes one meets another operation.
const (
	throttleEvery = 23
	conflictEvery = 11
)

func (c *Cloud) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /"+tenant+"/v2.0/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		base := c.server.URL + "/" + tenant
		reply(w, http.StatusOK, map[string]string{
			"issuer": base + "/v2.0", "token_endpoint": base + "/oauth2/v2.0/token", "authorization_endpoint": base + "/oauth2/v2.0/authorize",
		})
	})
	mux.HandleFunc("POST /"+tenant+"/oauth2/v2.0/token", c.signIn)
	mux.HandleFunc("GET /operations/{id}", c.poll)
	mux.HandleFunc("/subscriptions/"+subscription+"/", c.manage)
	return mux
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client may have been cut off.
}

func (c *Cloud) signIn(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("client_id") != clientID || r.PostFormValue("client_secret") != c.secret {
		reply(w, http.StatusUnauthorized, map[string]string{
			"error": "invalid_client", "error_description": "AADSTS7000215: Invalid client secret provided.\r\nTrace ID: 1",
		})
		return
	}
	reply(w, http.StatusOK, map[string]any{"token_type": "Bearer", "expires_in": 3599, "access_token": c.token})
}

// manage answers a request to the resource manager.
func (c *Cloud) manage(w http.ResponseWriter, r *http.Request) {
	// A slow client must not hold up the others.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	k := &call{request: r}
	var answer *http.Response
	c.step(func() {
		if k.refused = c.admit(r); k.refused == nil {
			answer = c.dispatch(k)
		}
		if k.refused == nil && r.Method != http.MethodGet {
			c.prolong(w.Header(), r.URL.Path)
		}
		if k.refused == nil && r.Method == http.MethodGet {
			c.showProgress(answer, r.URL.Path)
		}
	})
	if c.options.Called != nil && k.name != "" {
		c.options.Called(k.name, r.Method != http.MethodGet && k.refused == nil)
	}
	// The SDK prefers this to Retry-After, whose least is a second.
	w.Header().Set("Retry-After-Ms", "1")
	if k.refused != nil {
		reply(w, k.refused.status, map[string]any{"error": k.refused})
		return
	}
	defer answer.Body.Close()
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.StatusCode)
	_, _ = io.Copy(w, answer.Body) // The client may have been cut off.
}

// step changes the cloud, and then tells the test of what has followed.
func (c *Cloud) step(change func()) {
	c.turn.Lock()
	defer c.turn.Unlock()
	hooks := func() []func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.pending, c.failure = nil, nil
		change()
		c.linkNATRules()
		c.updateListeners()
		return c.pending
	}()
	for _, hook := range hooks {
		hook()
	}
}

func (c *Cloud) admit(r *http.Request) *refusal {
	if r.Header.Get("Authorization") != "Bearer "+c.token {
		return refuse(http.StatusUnauthorized, "InvalidAuthenticationToken", "The access token is invalid.")
	}
	if _, rest, ok := strings.Cut(r.URL.Path, "/resourceGroups/"); ok && !strings.HasPrefix(rest, group+"/") {
		name, _, _ := strings.Cut(rest, "/")
		return refuse(http.StatusNotFound, "ResourceGroupNotFound", "Resource group '%s' could not be found.", name)
	}
	if c.requests++; c.requests%throttleEvery == 0 {
		return refuse(http.StatusTooManyRequests, "TooManyRequests", "The request is being throttled.")
	}
	if r.Method != http.MethodGet {
		if c.writes++; c.writes%conflictEvery == 0 {
			return refuse(http.StatusConflict, "AnotherOperationInProgress", "Another operation on this or dependent resource is in progress.")
		}
	}
	return nil
}
