//go:build e2e

package console_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tutti-tosca/tutti/test/harness"
)

// post sends from the present page a form that it does not offer, and returns the status.
func (b *browser) post(url string) int {
	b.t.Helper()
	return b.load(chromedp.Evaluate[chromedp.Void](call(b.t, `url => {
		const form = Object.assign(document.createElement("form"), {method: "post", action: url})
		for (const [name, value] of [["node", "storefront"], ["count", "3"]]) {
			form.append(Object.assign(document.createElement("input"), {name, value}))
		}
		document.body.append(form)
		form.submit()
	}`, url)))
}

// cannotAct posts each action on a deployment from a page, and expects a refusal with a reason.
func (b *browser) cannotAct(from, deployment, reason string) {
	b.t.Helper()
	for _, action := range []string{"resume", "cancel", "scale", "undeploy"} {
		b.open(from)
		if status := b.post(deployment + "/" + action); status != http.StatusForbidden {
			b.t.Errorf("%s, posted from %s, has the status %d", action, from, status)
		}
		b.sees(reason)
	}
}

// elsewhere serves an empty page on another port. With the console's scheme it is of
// the same site, so the browser sends the console's cookie with its forms.
func elsewhere(t *testing.T, start func(http.Handler) *httptest.Server) string {
	t.Helper()
	server := start(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<!doctype html><title>Elsewhere</title>")
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// unmoved fails the test if anything has been done to a deployment while try ran.
func unmoved(t *testing.T, s *harness.Sandbox, deployment string, try func()) {
	t.Helper()
	status := func() string { return s.Tutti("status", deployment, "--format", "json").Stdout }
	before := status()
	try()
	if after := status(); after != before || after == "" {
		t.Errorf("the status was\n%s\nand is now\n%s", before, after)
	}
}

func TestOnlyAnOperatorOnTheConsolesOwnPageCanAct(t *testing.T) {
	s := newSite(t)
	s.failShop()
	b := s.visit("viewer")
	b.press("shop")
	b.sees("exit status 3")
	buttons := []string{"Resume", "Scale…", "Undeploy…"}
	for _, button := range buttons {
		if b.offers(button) {
			t.Errorf("a viewer is offered %s", button)
		}
	}
	unmoved(t, s.Sandbox, "shop", func() { b.cannotAct(s.shop, s.shop, "operator") })

	b.press("Sign out")
	b.signIn(s.token("operator"))
	unmoved(t, s.Sandbox, "shop", func() { b.cannotAct(elsewhere(t, httptest.NewTLSServer), s.shop, "cross-origin") })

	b.open(s.shop)
	for _, button := range buttons {
		if !b.offers(button) {
			t.Errorf("an operator is not offered %s", button)
		}
	}
	b.post(s.shop + "/resume")
	b.sees("10 of 10")
}

func TestTuttiUIActsOnlyForItsOwnPage(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Unpack("testdata/shop.txtar", ".")
	scripts := s.Record("markup")
	mend := scripts.Fail("create")
	s.Tutti("deploy", "markup", "--name", "note").Exits(1)
	mend()
	url := s.Start("tutti", "ui").Await(`(http://127\.0\.0\.1:\d+)\S*\n`)
	note := url[1] + "/ui/deployments/note"

	b := newBrowser(t)
	if status := b.load(chromedp.Navigate(note)); status != http.StatusForbidden {
		t.Errorf("without the URL that was printed, the page has the status %d", status)
	}
	b.open(strings.TrimSpace(url[0]))
	b.sees("note", "failed")
	unmoved(t, s, "note", func() { b.cannotAct(elsewhere(t, httptest.NewServer), note, "cross-origin") })

	b.open(note)
	b.press("Resume")
	b.sees("1 of 1")
	scripts.Ran("create", "create")
}
