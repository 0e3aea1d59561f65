package console

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
)

// Local admits only the browser that has opened its URL. Loopback is no guard by
// itself: other users of the machine reach it, and so do the pages of any site.
type Local struct{ host, cookie, secret string }

// NewLocal draws the secret of a console that listens at a loopback address.
func NewLocal(at net.Addr) *Local {
	// Cookies do not tell ports apart, so each console has a name of its own.
	_, port, _ := net.SplitHostPort(at.String())
	return &Local{host: at.String(), cookie: "tutti-" + port, secret: rand.Text()}
}

// URL holds the secret.
func (l *Local) URL() string { return "http://" + l.host + Root + "?secret=" + l.secret }

func (l *Local) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie(l.cookie)
		switch {
		case r.Host != l.host: // A site can make its own name resolve to loopback.
			http.Error(w, "This console answers only at "+l.host+".", http.StatusForbidden)
		case l.isSecret(r.URL.Query().Get("secret")):
			http.SetCookie(w, &http.Cookie{Name: l.cookie, Value: l.secret, Path: Root, HttpOnly: true, SameSite: http.SameSiteStrictMode})
			http.Redirect(w, r, Root, http.StatusSeeOther)
		case r.URL.Path == "/", err == nil && l.isSecret(cookie.Value):
			next.ServeHTTP(w, r)
		default:
			http.Error(w, `Open the whole URL that "tutti ui" has printed.`, http.StatusForbidden)
		}
	})
}

func (l *Local) isSecret(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(l.secret)) == 1
}
