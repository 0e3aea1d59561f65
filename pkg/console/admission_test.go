package console_test

import (
	"context"
	"encoding/base64"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/tutti-tosca/tutti/pkg/console"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

// emptyAPI answers every call with an empty message, and notes the methods.
type emptyAPI struct {
	grpc.ClientConnInterface
	// token is demanded, if it is set.
	token   string
	methods []string
}

func (a *emptyAPI) Invoke(ctx context.Context, method string, _, _ any, _ ...grpc.CallOption) error {
	sent, _ := metadata.FromOutgoingContext(ctx)
	if a.token != "" && !slices.Equal(sent.Get("authorization"), []string{"Bearer " + a.token}) {
		return fault.ErrUnauthenticated
	}
	a.methods = append(a.methods, method)
	return nil
}

func newToken() string { return pki.NewToken(pki.APIToken, pki.Pin(strings.Repeat("0", 64))).Reveal() }

// send posts a form, or gets the page if there is none.
func send(handler http.Handler, target string, form url.Values, cookies []*http.Cookie, site string) *http.Response {
	r := httptest.NewRequest(http.MethodGet, target, strings.NewReader(form.Encode()))
	if form != nil {
		r.Method = http.MethodPost
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	r.Header.Set("Sec-Fetch-Site", site)
	for _, cookie := range cookies {
		r.AddCookie(cookie)
	}
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w.Result()
}

func expect(t *testing.T, what string, response *http.Response, status int, location string) {
	t.Helper()
	if got := response.Header.Get("Location"); response.StatusCode != status || got != location {
		t.Errorf("%s: got %d to %q, want %d to %q", what, response.StatusCode, got, status, location)
	}
}

// server is the console of a server with one token.
type server struct {
	http.Handler
	api *emptyAPI
	key *seal.Key
}

func newServer(t *testing.T) server {
	t.Helper()
	key, err := seal.LoadOrCreate(filepath.Join(t.TempDir(), "key"))
	if err != nil {
		t.Fatal(err)
	}
	return server{api: &emptyAPI{token: newToken()}, key: key}.replica()
}

func (s server) replica() server {
	s.Handler = console.New(s.api, console.Config{Admission: console.Sessions{Seal: s.key}})
	return s
}

func (s server) signIn(token, page string) *http.Response {
	return send(s, "/ui/sign-in", url.Values{"token": {token}, "page": {page}}, nil, "same-origin")
}

// session returns the path that a new session's pages are under.
func (s server) session() (root string, cookies []*http.Cookie) {
	response := s.signIn(s.api.token, "")
	return response.Header.Get("Location"), response.Cookies()
}

func TestSigningIn(t *testing.T) {
	s := newServer(t)
	expect(t, "an unknown token", s.signIn(newToken(), ""), http.StatusForbidden, "")
	expect(t, "a stray character", s.signIn(s.api.token+"é", ""), http.StatusForbidden, "")
	for page, want := range map[string]string{
		"agents?project=lab": "agents?project=lab", "k/OTHER/agents": "agents",
		"/example.com": "", "../metrics": "", "%2e%2e/metrics": "", `../\example.com`: "", "https://example.com/": "",
	} {
		response := s.signIn(s.api.token+"\r\n", page)
		expect(t, "going on to "+page, response, http.StatusSeeOther, response.Cookies()[0].Path+want)
	}
	root, cookies := s.session()
	for _, page := range []string{"", "agents", "inventory", "projects"} {
		expect(t, "another replica's "+page, send(s.replica(), root+page, nil, cookies, "none"), http.StatusOK, "")
	}
	expectOnlyOwnPagesAct(t, s, s.api, root, cookies)
	if left := send(s, root+"sign-out", url.Values{}, cookies, "same-origin").Cookies(); len(left) != 1 || left[0].MaxAge >= 0 || left[0].Path != root {
		t.Errorf("signing out gave the cookies %v, want one that has expired", left)
	}
	s.api.token = newToken()
	expect(t, "a token that has ended", send(s, root, nil, cookies, "none"), http.StatusForbidden, "")
}

func TestNeitherPartOfASessionServesAlone(t *testing.T) {
	s := newServer(t)
	root, cookies := s.session()
	otherRoot, otherCookies := s.session()
	cookie := cookies[0]
	content, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil || strings.Contains(string(content), s.api.token) || cookie.Path != root || root == otherRoot ||
		!cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteStrictMode {
		t.Fatalf("got the cookie %v, want one that is sealed, HttpOnly, Secure, strict and only for %s", cookie, root)
	}
	s.api.methods = nil
	expect(t, "the key alone", send(s, root, nil, nil, "none"), http.StatusForbidden, "")
	expect(t, "the cookie under another key", send(s, otherRoot, nil, cookies, "none"), http.StatusForbidden, "")
	expect(t, "another installation", send(newServer(t), root, nil, cookies, "none"), http.StatusForbidden, "")
	expect(t, "the cookie alone", send(s, "/ui/deployments/shop/undeploy", url.Values{}, cookies, "same-origin"), http.StatusForbidden, "")
	if len(s.api.methods) > 0 {
		t.Errorf("strangers have called %v", s.api.methods)
	}
	expect(t, "beside a planted cookie", send(s, root, nil, slices.Concat(otherCookies, cookies), "none"), http.StatusOK, "")
}

func TestASessionEnds(t *testing.T) {
	s := newServer(t)
	synctest.Test(t, func(t *testing.T) {
		root, cookies := s.session()
		time.Sleep(12*time.Hour - time.Minute)
		expect(t, "just before the end", send(s, root, nil, cookies, "none"), http.StatusOK, "")
		time.Sleep(time.Minute)
		expect(t, "at the end", send(s, root, nil, cookies, "none"), http.StatusForbidden, "")
	})
}

func TestLoopbackAdmitsOnlyTheHolderOfItsURL(t *testing.T) {
	const origin = "http://127.0.0.1:4000"
	api, local := &emptyAPI{}, console.NewLocal(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 4000})
	handler := console.New(api, console.Config{Admission: local})
	expect(t, "the bare address", send(handler, origin+"/", nil, nil, "none"), http.StatusSeeOther, "/ui/")
	expect(t, "no key", send(handler, origin+"/ui/", nil, nil, "none"), http.StatusForbidden, "")
	expect(t, "a wrong key", send(handler, origin+"/ui/k/guess/", nil, nil, "none"), http.StatusForbidden, "")
	expect(t, "another host name", send(handler, strings.Replace(local.URL(), "127.0.0.1", "example.com", 1), nil, nil, "none"), http.StatusForbidden, "")
	expect(t, "the key", send(handler, local.URL(), nil, nil, "none"), http.StatusOK, "")
	expectOnlyOwnPagesAct(t, handler, api, local.URL(), nil)
}

func expectOnlyOwnPagesAct(t *testing.T, handler http.Handler, api *emptyAPI, root string, cookies []*http.Cookie) {
	t.Helper()
	for site, want := range map[string]bool{"cross-site": false, "same-site": false, "same-origin": true} {
		api.methods = nil
		send(handler, root+"deployments/shop/undeploy", url.Values{}, cookies, site)
		if got := slices.Contains(api.methods, "/tutti.orchestrator.v1.OrchestratorService/Undeploy"); got != want {
			t.Errorf("a %s request undeployed: %t, want %t", site, got, want)
		}
	}
}
