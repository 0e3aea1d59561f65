package console_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/tutti-tosca/tutti/pkg/console"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/pki"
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

func TestSigningIn(t *testing.T) {
	api := &emptyAPI{token: newToken()}
	handler := console.New(api, console.Config{})
	signIn := func(token, next string) *http.Response {
		return send(handler, "/ui/sign-in", url.Values{"token": {token}, "next": {next}}, nil, "same-origin")
	}
	expect(t, "a stranger", send(handler, "/ui/agents", nil, nil, "none"), http.StatusSeeOther, "/ui/sign-in?next=%2Fui%2Fagents")
	expect(t, "an unknown token", signIn(newToken(), ""), http.StatusForbidden, "")
	expect(t, "a stray character", signIn(api.token+"é", ""), http.StatusForbidden, "")
	for _, next := range []string{"https://example.com/", "//example.com", "https://a//example.com/../ui/", "/ui/../metrics", `/ui/../\example.com`, ""} {
		expect(t, "going on to "+next, signIn(api.token, next), http.StatusSeeOther, "/ui/")
	}
	response := signIn(api.token+"\r\n", "/ui/agents?project=lab")
	expect(t, "the token", response, http.StatusSeeOther, "/ui/agents?project=lab")
	cookies := response.Cookies()
	if len(cookies) != 1 || !cookies[0].HttpOnly || !cookies[0].Secure || cookies[0].SameSite != http.SameSiteStrictMode {
		t.Fatalf("got the cookies %v, want one that is HttpOnly, Secure and strict", cookies)
	}
	for _, page := range []string{"/ui/", "/ui/agents", "/ui/inventory"} {
		expect(t, page, send(handler, page, nil, cookies, "none"), http.StatusOK, "")
	}
	expectOnlyOwnPagesAct(t, handler, api, "", cookies)
	if left := send(handler, "/ui/sign-out", url.Values{}, cookies, "same-origin").Cookies(); len(left) != 1 || left[0].MaxAge >= 0 {
		t.Errorf("signing out gave the cookies %v, want one that has expired", left)
	}
	api.token = newToken()
	expect(t, "a token that has ended", send(handler, "/ui/", nil, cookies, "none"), http.StatusSeeOther, "/ui/sign-in")
}

func TestLoopbackAdmitsOnlyTheHolderOfItsURL(t *testing.T) {
	const origin = "http://127.0.0.1:4000"
	api, local := &emptyAPI{}, console.NewLocal(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 4000})
	handler := console.New(api, console.Config{Local: local})
	expect(t, "no secret", send(handler, origin+"/ui/", nil, nil, "none"), http.StatusForbidden, "")
	expect(t, "a wrong secret", send(handler, local.URL()+"x", nil, nil, "none"), http.StatusForbidden, "")
	response := send(handler, local.URL(), nil, nil, "none")
	expect(t, "the secret", response, http.StatusSeeOther, "/ui/")
	cookies := response.Cookies()
	expect(t, "its cookie", send(handler, origin+"/ui/", nil, cookies, "none"), http.StatusOK, "")
	expect(t, "another host name", send(handler, "http://example.com:4000/ui/", nil, cookies, "none"), http.StatusForbidden, "")
	expectOnlyOwnPagesAct(t, handler, api, origin, cookies)
}

func expectOnlyOwnPagesAct(t *testing.T, handler http.Handler, api *emptyAPI, origin string, cookies []*http.Cookie) {
	t.Helper()
	for site, want := range map[string]bool{"cross-site": false, "same-site": false, "same-origin": true} {
		api.methods = nil
		send(handler, origin+"/ui/deployments/shop/undeploy", url.Values{}, cookies, site)
		if got := slices.Contains(api.methods, "/tutti.orchestrator.v1.OrchestratorService/Undeploy"); got != want {
			t.Errorf("a %s request undeployed: %t, want %t", site, got, want)
		}
	}
}
