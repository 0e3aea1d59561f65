package fetch

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// at returns a URL on the server, with a login and a query that no error may show.
func at(server *httptest.Server, path string) *url.URL {
	scheme, host, _ := strings.Cut(server.URL, "://")
	return &url.URL{Scheme: scheme, User: url.UserPassword("ann", "hunter2"), Host: host, Path: path, RawQuery: "key=hunter2"}
}

func outcome(file *File, err error) string {
	switch {
	case err != nil:
		return "error: " + err.Error()
	case file.Stale != nil:
		return "stale " + string(file.Content)
	}
	return string(file.Content)
}

func TestCache(t *testing.T) {
	var mutex sync.Mutex
	var version string
	var status, bodies int
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		switch tag := `"` + version + `"`; {
		case status != 0:
			w.WriteHeader(status)
		case r.Header.Get("If-None-Match") == tag:
			w.WriteHeader(http.StatusNotModified)
		default:
			bodies++
			w.Header().Set("ETag", tag)
			fmt.Fprint(w, version)
		}
	})
	folder, address := t.TempDir(), at(server, "/types.yaml")
	for _, step := range []struct {
		version string
		status  int
		want    string
		bodies  int
	}{
		{"one", 0, "one", 1},
		{"one", 0, "one", 1},
		{"two", 0, "two", 2},
		{"", http.StatusBadGateway, "stale two", 2},
		{"", http.StatusNotFound, "error: the server answered 404 Not Found", 2},
	} {
		mutex.Lock()
		version, status = step.version, step.status
		mutex.Unlock()
		got := outcome(New(folder).Get(t.Context(), address))
		mutex.Lock()
		if got != step.want || bodies != step.bodies {
			t.Errorf("%+v: got %q after %d bodies", step, got, bodies)
		}
		mutex.Unlock()
	}
	server.Close()
	if got := outcome(New(folder).Get(t.Context(), address)); got != "stale two" {
		t.Errorf("with the server gone, got %q", got)
	}
	address.User = url.User("bob")
	if _, err := New(folder).Get(t.Context(), address); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("another login got the error %v", err)
	}
	copies, _ := filepath.Glob(filepath.Join(folder, "*"))
	if info, err := os.Stat(slices.Min(copies)); len(copies) != 1 || err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the cache holds %v: %v", copies, err)
	}
}

func TestRedirects(t *testing.T) {
	report := func(w http.ResponseWriter, r *http.Request) {
		user, _, _ := r.BasicAuth()
		fmt.Fprintf(w, "user=%s referer=%s", user, r.Referer())
	}
	other := serve(t, report)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if to, ok := map[string]string{"/near": "/moved/here", "/far": other.URL + "/there"}[r.URL.Path]; ok {
			http.Redirect(w, r, to, http.StatusFound)
		} else {
			report(w, r)
		}
	})
	for path, want := range map[string]string{
		"/near": "user=ann referer= from " + strings.Replace(server.URL, "//", "//ann:hunter2@", 1) + "/moved/here",
		"/far":  "user= referer= from " + other.URL + "/there",
	} {
		file, err := New("").Get(t.Context(), at(server, path))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%s from %s", file.Content, file.URL); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	plain := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request went from https to http") })
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/endless":
			for chunk := make([]byte, 1<<20); r.Context().Err() == nil; {
				_, _ = w.Write(chunk)
			}
		case "/stalled":
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		case "/small":
			_, _ = io.WriteString(w, "12345")
		default:
			http.Redirect(w, r, map[string]string{"/loop": "/loop", "/down": plain.URL, "/file": "file:///types.yaml"}[r.URL.Path], http.StatusFound)
		}
	}))
	defer server.Close()
	for path, want := range map[string]string{
		"/endless": "it is larger than 16 MiB",
		"/stalled": "it took longer than 50ms",
		"/small":   "the fetched files come to more than 128 MiB",
		"/loop":    "it redirects more than 5 times",
		"/down":    `it redirects from https to "http"`,
		"/file":    `it redirects from https to "file"`,
	} {
		client := Through(server.Client().Transport.RoundTrip)
		client.room = 4
		if path == "/stalled" {
			client.timeout = 50 * time.Millisecond
		}
		if got := outcome(client.Get(t.Context(), at(server, path))); got != "error: "+want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
