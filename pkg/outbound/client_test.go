package outbound

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func clientFor(t *testing.T, hosts ...string) *Client {
	t.Helper()
	client, err := New(hosts, "")
	must(t, err)
	return client
}

func post(t *testing.T, client *Client, address string) (int, error) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader("body"))
	must(t, err)
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func save(t *testing.T, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

func TestCheck(t *testing.T) {
	client := clientFor(t, "Any.example", "one.example:8443", "https://url.example/path", "::1")
	for address, want := range map[string]bool{
		"http://any.example:9/x": true, "https://ONE.example:8443": true, "https://url.example:443": true, "http://[::1]:9": true,
		"https://one.example": false, "http://url.example": false, "http://sub.any.example": false,
		"http://me:pw@any.example": false, "ftp://any.example": false, "any.example": false,
	} {
		if err := client.Check(address); (err == nil) != want {
			t.Errorf("%s: %v", address, err)
		}
	}
	for _, host := range []string{"", "*.example", "a,b", "a/b", "a:port"} {
		if _, err := New([]string{host}, ""); err == nil {
			t.Errorf("%q was taken for a host", host)
		}
	}
}

func TestUnlistedHostIsNeverCalled(t *testing.T) {
	unlisted := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("an unlisted host was called") })
	listed := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, unlisted, http.StatusTemporaryRedirect)
		case "/near":
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
		case "/login":
			http.Redirect(w, r, "/", http.StatusFound)
		}
	})
	client := clientFor(t, listed)
	for path, want := range map[string]int{"/away": http.StatusTemporaryRedirect, "/near": http.StatusOK, "/login": http.StatusFound} {
		if status, err := post(t, client, listed+path); status != want {
			t.Errorf("%s: %d, %v", path, status, err)
		}
	}
	if _, err := post(t, client, unlisted); !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("the host: %v", err)
	}
	if _, err := post(t, client.With(Credentials{User: "a", TokenURL: unlisted}), listed); !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("the issuer: %v", err)
	}
}

func TestTokenIsKeptUntilItIsRefused(t *testing.T) {
	var issued, valid atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.URL.Path == "/token" && password == "right":
			valid.Store(issued.Add(1))
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"access_token": "t%d", "token_type": "bearer", "expires_in": 600}`, valid.Load())
		case r.Header.Get("Authorization") != fmt.Sprint("Bearer t", valid.Load()) || string(body) != "body":
			http.Error(w, string(body), http.StatusUnauthorized)
		}
	})
	client := clientFor(t, address).With(Credentials{"me", "right", address + "/token"})
	for i, want := range []int32{1, 1, 2} {
		if i == 2 {
			valid.Store(0)
		}
		if status, err := post(t, client, address); status != http.StatusOK || issued.Load() != want {
			t.Errorf("call %d: %d, %v, after %d tokens", i, status, err, issued.Load())
		}
	}
	_, err := post(t, client.With(Credentials{"me", "hush", address + "/token"}), address)
	if err == nil || strings.Contains(err.Error(), "hush") {
		t.Errorf("with a wrong password: %v", err)
	}
}

func TestAuthorities(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	if _, err := post(t, clientFor(t, server.URL), server.URL+"?key=hush"); err == nil || strings.Contains(err.Error(), "hush") {
		t.Errorf("with an unknown authority: %v", err)
	}
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	client, err := New([]string{server.URL}, save(t, "\ufeff"+strings.ReplaceAll(string(authority), "\n", "\r\n")))
	must(t, err)
	_, err = post(t, client, server.URL)
	must(t, err)
}

func TestReadCredentials(t *testing.T) {
	for content, want := range map[string]Credentials{
		"\ufeffme:a:b\r\n": {User: "me", Password: "a:b"},
		`{"user": "me", "password": "p", "token_url": "u"}`: {"me", "p", "u"},
		`{"user": "me", "pasword": "p"}`:                    {},
		"user: me\npassword: p\n":                           {},
	} {
		if got, err := ReadCredentials(save(t, content)); got != want || (err == nil) != (want.User != "") {
			t.Errorf("%q: %v, %v", content, got, err)
		}
	}
}
