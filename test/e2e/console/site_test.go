//go:build e2e

// Package console_test uses the web console in a real browser.
package console_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tutti-tosca/tutti/test/harness"
)

const secret = "quixoticzephyr"

// site is a server with the shop's three hosts.
type site struct {
	*harness.Sandbox
	t       *testing.T
	server  *harness.Server
	scripts *harness.Recorder
	// console is the URL of the first page, and shop that of the shop's.
	console, shop string
}

func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	s := &site{Sandbox: harness.New(t), t: t}
	s.Unpack("testdata/shop.txtar", ".")
	s.scripts = s.Record("shop")
	s.server = s.Serve().Use()
	s.console = "https://" + s.server.HTTPAddress + "/ui/"
	s.shop = s.console + "deployments/shop"
	for _, host := range []string{"edge-1", "app-1", "data-1"} {
		s.server.Agent("--host", host)
	}
	return s
}

// deployShop starts the deployment, and leaves it to run.
func (s *site) deployShop() {
	s.t.Helper()
	s.Tutti("deploy", "shop", "--name", "shop", "--detach", "-i", "password="+secret,
		"--host", "edge=edge-1", "--host", "app=app-1", "--host", "data=data-1").Exits(0)
}

// failShop leaves the shop failed, and ready to be resumed.
func (s *site) failShop() {
	s.t.Helper()
	defer s.scripts.Fail("orders/create")()
	s.deployShop()
	s.AwaitState("shop", "failed")
}

func (s *site) token(role string) string {
	s.t.Helper()
	return strings.TrimSpace(s.Tutti("token", "create", "shop-"+role, "--role", role).Exits(0).Stdout)
}

// visit returns a browser that has signed in with a role, and shows the deployments.
func (s *site) visit(role string) *browser {
	s.t.Helper()
	b := newBrowser(s.t)
	b.open(s.console)
	b.signIn(s.token(role))
	b.sees("Deployments")
	return b
}

func (b *browser) signIn(token string) int {
	b.t.Helper()
	b.fill("API token", token)
	return b.press("Sign in")
}

// awaitSignInForm lets the page be loaded again meanwhile.
func (b *browser) awaitSignInForm() {
	b.t.Helper()
	harness.Eventually(b.t, "the sign-in form", func() bool {
		text, _ := chromedp.Run(b.tab, chromedp.Evaluate[string](`document.body.innerText`))
		return strings.Contains(text, "API token")
	})
}
