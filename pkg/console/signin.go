package console

import (
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"

	"google.golang.org/grpc/metadata"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/pki"
)

const (
	// The prefix keeps other hosts, and pages without TLS, from setting the cookie.
	tokenCookie = "__Host-tutti"
	signInPath  = Root + "sign-in"
)

type signInForm struct{ Next, Refusal string }

func (c *console) signInRoutes() {
	c.mux.HandleFunc("GET "+signInPath, func(w http.ResponseWriter, r *http.Request) {
		render(w, http.StatusOK, frame{Visit: &visit{Request: r}, Page: "signin", Content: signInForm{Next: r.FormValue("next")}})
	})
	c.mux.HandleFunc("POST "+signInPath, c.signIn)
	c.mux.HandleFunc("POST /ui/sign-out", func(w http.ResponseWriter, r *http.Request) {
		keepToken(w, "", -1)
		http.Redirect(w, r, signInPath, http.StatusSeeOther)
	})
}

func (c *console) signIn(w http.ResponseWriter, r *http.Request) {
	token, next := strings.TrimSpace(r.PostFormValue("token")), r.PostFormValue("next")
	v := &visit{Request: r, clients: c.clients}
	switch err := v.identifyBy(token); {
	case errors.Is(err, fault.ErrUnauthenticated):
		render(w, http.StatusForbidden, frame{Visit: v, Page: "signin", Content: signInForm{next, err.Error()}})
	case err != nil:
		showError(w, v, err)
	default:
		keepToken(w, token, 0)
		http.Redirect(w, r, withinConsole(next), http.StatusSeeOther)
	}
}

// identifyBy shows a token with this and every later call of the visit.
func (v *visit) identifyBy(text string) error {
	token, err := pki.ParseToken(pki.APIToken, text)
	if err != nil {
		return err
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fault.Newf(fault.ErrUnauthenticated, "the token has a stray character; copy it again")
	}
	v.Request = v.WithContext(metadata.AppendToOutgoingContext(v.Context(), "authorization", "Bearer "+token.Reveal()))
	return v.identify()
}

func keepToken(w http.ResponseWriter, token string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: tokenCookie, Value: token, Path: "/", MaxAge: maxAge, HttpOnly: true, Secure: true, SameSite: http.SameSiteStrictMode,
	})
}

func askToSignIn(w http.ResponseWriter, r *http.Request) {
	target := signInPath
	if r.Method == http.MethodGet && r.URL.RequestURI() != Root {
		target += "?next=" + url.QueryEscape(r.URL.RequestURI())
	}
	http.Redirect(w, r, target, http.StatusSeeOther)
}

// withinConsole keeps a link to the sign-in page from leading elsewhere afterwards.
func withinConsole(next string) string {
	target, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(target.EscapedPath(), Root) || !strings.HasPrefix(path.Clean(target.Path)+"/", Root) {
		return Root
	}
	return target.RequestURI()
}
