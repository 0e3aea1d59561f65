//go:build e2e

package console_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"path"
	"strings"
	"sync"
	"testing"
)

// neighbour is another port of the console's host. It serves an empty page, and records what it is sent.
type neighbour struct {
	*httptest.Server
	t     *testing.T
	mu    sync.Mutex
	heard strings.Builder
}

// newNeighbour is given the console's scheme, which makes it the same site.
func newNeighbour(t *testing.T, start func(http.Handler) *httptest.Server) *neighbour {
	t.Helper()
	n := &neighbour{t: t}
	n.Server = start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := httputil.DumpRequest(r, true)
		n.mu.Lock()
		defer n.mu.Unlock()
		n.heard.Write(request)
		_, _ = io.WriteString(w, "<!doctype html><title>Elsewhere</title>")
	}))
	t.Cleanup(n.Close)
	return n
}

// isVisitedBy leads a browser from the console's page to the neighbour's, under the paths that the console uses.
func (n *neighbour) isVisitedBy(b *browser) {
	n.t.Helper()
	for _, page := range []string{"/", "/ui/", "/ui/k/", "/ui/k/guess/", "/ui/deployments/shop"} {
		b.open(n.URL + page)
		b.do(b.script(`() => {
			const request = new XMLHttpRequest()
			request.open("POST", "/seen", false)
			request.send(JSON.stringify([document.cookie, document.referrer, window.name, localStorage, sessionStorage]))
		}`))
	}
}

func (n *neighbour) hasNotHeard(texts ...string) {
	n.t.Helper()
	n.mu.Lock()
	defer n.mu.Unlock()
	heard := n.heard.String()
	if !strings.Contains(heard, "POST /seen") {
		n.t.Fatalf("the other port was not visited:\n%s", heard)
	}
	for _, text := range append(texts, "Cookie:") {
		if strings.Contains(heard, text) {
			n.t.Errorf("another port was sent %q:\n%s", text, heard)
		}
	}
}

func (b *browser) reload() {
	b.t.Helper()
	if status := b.arrive(b.script(`() => location.reload()`)); status != http.StatusOK {
		b.t.Fatalf("reloading gave the status %d", status)
	}
}

func TestASessionStaysWithItsPortAndLinksCanBeShared(t *testing.T) {
	s := newSite(t)
	s.failShop()
	b, token, link := newBrowser(t), s.token("operator"), s.shop+"/logs?step=orders_0%3AStandard.create"
	b.open(link)
	b.signIn(token)
	b.sees("failing on request")
	if shown := ask[string](b, `() => location.href`); shown != link {
		t.Errorf("the address bar has %s, want %s", shown, link)
	}
	keyed := b.linkTo("Agents")

	other := newNeighbour(t, httptest.NewTLSServer)
	other.isVisitedBy(b)
	other.hasNotHeard(token, path.Base(path.Dir(keyed)))

	b.open(link)
	b.reload()
	b.sees("failing on request")

	colleague := newBrowser(t)
	if status := colleague.goTo(keyed); status != http.StatusForbidden {
		t.Errorf("another's link has the status %d", status)
	}
	colleague.signIn(s.token("viewer"))
	colleague.open(keyed)
	colleague.sees("edge-1", "shop-viewer")

	s.Tutti("token", "revoke", strings.Split(token, ".")[2]).Exits(0)
	b.awaitSignInForm()
}
