package console

import (
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"time"

	"google.golang.org/grpc/metadata"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

const (
	// The prefix keeps pages without TLS from setting the cookie.
	sessionCookie = "__Secure-tutti"
	sessionLife   = 12 * time.Hour
)

// Sessions admits those who have signed in with an API token.
//
// A session is a random key, and a cookie that is sent only to the paths under that key. The
// cookie has the token and an end, sealed for that key alone: so any replica can open it, and
// nothing is stored. static/session.js keeps the key where no other port can read it.
type Sessions struct {
	// Seal is the store's key.
	Seal *seal.Key
}

type signInForm struct{ Page, Refusal string }

func (s Sessions) routes(c *console) {
	c.mux.HandleFunc("POST "+Root+"sign-in", func(w http.ResponseWriter, r *http.Request) {
		s.signIn(w, &visit{Request: r, clients: c.clients})
	})
	c.mux.HandleFunc("POST "+keyed+"{key}/sign-out", func(w http.ResponseWriter, r *http.Request) {
		root := strings.TrimSuffix(r.URL.EscapedPath(), "sign-out")
		setCookie(w, root, "", -1)
		http.Redirect(w, r, root, http.StatusSeeOther)
	})
}

func (s Sessions) signIn(w http.ResponseWriter, v *visit) {
	token, page := strings.TrimSpace(v.PostFormValue("token")), pageAt(Root+v.PostFormValue("page"))
	err := v.show(token)
	if err == nil {
		err = v.identify("")
	}
	switch {
	case errors.Is(err, fault.ErrUnauthenticated):
		render(w, http.StatusForbidden, frame{Visit: v, Page: "signin", Content: signInForm{page, err.Error()}})
	case err != nil:
		showError(w, v, err)
	default:
		v.Key = rand.Text()
		setCookie(w, v.urlOf(""), s.Seal.SealUntil(token, sessionLabel(v.Key), time.Now().Add(sessionLife)), 0)
		http.Redirect(w, v.Request, v.urlOf(page), http.StatusSeeOther)
	}
}

func sessionLabel(key string) string { return "console session " + key }

func setCookie(w http.ResponseWriter, path, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: sessionCookie, Value: value, Path: path, MaxAge: maxAge, HttpOnly: true, Secure: true, SameSite: http.SameSiteStrictMode,
	})
}

func (s Sessions) admit(v *visit) error {
	key := v.PathValue("key")
	// Another port of the host can set more cookies of this name.
	for _, cookie := range v.CookiesNamed(sessionCookie) {
		if token, err := s.Seal.OpenUnexpired(cookie.Value, sessionLabel(key)); err == nil {
			v.Key, v.SignedIn = key, true
			return v.show(token)
		}
	}
	return errStranger
}

// refuse offers the form. If the browser has a session under another key, the form's script goes on to that.
func (Sessions) refuse(w http.ResponseWriter, v *visit, err error) {
	status, form := http.StatusForbidden, signInForm{Page: v.Place()}
	if v.SignedIn {
		form.Refusal = err.Error()
	} else if v.Method == http.MethodGet && v.PathValue("key") == "" {
		status = http.StatusOK
	}
	render(w, status, frame{Visit: &visit{Request: v.Request}, Page: "signin", Content: form})
}

// show sends a token with every later call of the visit.
func (v *visit) show(text string) error {
	token, err := pki.ParseToken(pki.APIToken, text)
	if err != nil {
		return err
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fault.Newf(fault.ErrUnauthenticated, "the token has a stray character; copy it again")
	}
	v.Request = v.WithContext(metadata.AppendToOutgoingContext(v.Context(), "authorization", "Bearer "+token.Reveal()))
	return nil
}
