//go:build e2e

package console_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// post sends from the present page a form that it does not offer, and returns the status.
func (b *browser) post(url string) int {
	b.t.Helper()
	return b.arrive(b.script(`url => {
		const form = Object.assign(document.createElement("form"), {method: "post", action: url})
		for (const [name, value] of [["node", "storefront"], ["count", "3"]]) {
			form.append(Object.assign(document.createElement("input"), {name, value}))
		}
		document.body.append(form)
		form.submit()
	}`, url))
}

// cannotAct posts each action on a deployment, whose link it is given, from a page, and expects a refusal with a reason.
func (b *browser) cannotAct(from, deployment, reason string) {
	b.t.Helper()
	for _, action := range []string{"resume", "cancel", "scale", "undeploy"} {
		b.open(from)
		if status := b.post(strings.Replace(deployment, "?", "/"+action+"?", 1)); status != http.StatusForbidden {
			b.t.Errorf("%s, posted from %s, has the status %d", action, from, status)
		}
		b.sees(reason)
	}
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
	shop := b.linkTo("shop")
	b.press("shop")
	b.sees("exit status 3")
	buttons := []string{"Resume", "Scale…", "Undeploy…"}
	for _, button := range buttons {
		if b.offers(button) {
			t.Errorf("a viewer is offered %s", button)
		}
	}
	unmoved(t, s.Sandbox, "shop", func() { b.cannotAct(s.shop, shop, "operator") })

	b.press("Sign out")
	b.signIn(s.token("operator"))
	shop = b.linkTo("shop")
	unmoved(t, s.Sandbox, "shop", func() { b.cannotAct(newNeighbour(t, httptest.NewTLSServer).URL, shop, "cross-origin") })

	b.open(s.shop)
	for _, button := range buttons {
		if !b.offers(button) {
			t.Errorf("an operator is not offered %s", button)
		}
	}
	b.post(strings.Replace(shop, "?", "/resume?", 1))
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
	url := s.Start("tutti", "ui").Await(`(http://127\.0\.0\.1:\d+)/ui/k/(\w+)/`)

	b := newBrowser(t)
	if status := b.goTo(url[1]); status != http.StatusForbidden {
		t.Errorf("without the URL that was printed, the page has the status %d", status)
	}
	b.photograph("not-admitted")
	b.open(url[0])
	b.sees("note", "failed")
	note, other := b.linkTo("note"), newNeighbour(t, httptest.NewServer)
	other.isVisitedBy(b)
	other.hasNotHeard(url[2])
	unmoved(t, s, "note", func() { b.cannotAct(other.URL, note, "cross-origin") })

	b.open(note)
	b.reload()
	b.press("Resume")
	b.sees("1 of 1")
	scripts.Ran("create", "create")

	s.Tutti("deploy", "markup", "--name", "sample", "--project", "lab").Exits(0)
	b.press("default ▾")
	b.inspect("projects", ask[string](b, `() => location.href`), "lab")
	b.press("lab")
	b.sees("sample")
}
