//go:build e2e

package console_test

import (
	"flag"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/tutti-tosca/tutti/test/harness"
)

var screenshots = flag.String("screenshots", "", "write a picture of every page, in light and dark, to this folder")

// photograph writes the page's pictures, if they were asked for.
func (b *browser) photograph(name string) {
	b.t.Helper()
	if *screenshots == "" {
		return
	}
	harness.Check(b.t, os.MkdirAll(*screenshots, 0o750))
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		harness.Check(b.t, err)
		picture, err := chromedp.Run(b.tab, chromedp.FullScreenshot(100))
		harness.Check(b.t, err)
		harness.Check(b.t, os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), picture, 0o600))
	}
}

// inspect opens a page that must show some texts, and must hold no secret, none of
// the template's markup as an element, and nothing from another origin. It must fit a narrow window.
func (b *browser) inspect(name, address string, texts ...string) {
	b.t.Helper()
	b.open(address)
	b.sees(texts...)
	if strings.Contains(ask[string](b, `() => document.documentElement.outerHTML`), secret) {
		b.t.Errorf("the secret is on the page %s", name)
	}
	if ask[bool](b, `() => !!document.querySelector("marquee")`) {
		b.t.Errorf("markup has become an element of the page %s", name)
	}
	if foreign := ask[[]string](b, `() => [...document.querySelectorAll("[src], link")].map(e => e.src || e.href).filter(
		url => !url.startsWith(location.origin + "/"))`); len(foreign) > 0 {
		b.t.Errorf("the page %s loads %v", name, foreign)
	}
	b.photograph(name)
	b.narrowly(func() {
		if !ask[bool](b, `() => document.documentElement.scrollWidth <= document.documentElement.clientWidth`) {
			b.t.Errorf("the page %s is wider than a narrow window", name)
		}
		b.photograph(name + "-narrow")
	})
}

// narrowly makes the window as wide as a phone while look runs.
func (b *browser) narrowly(look func()) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(375, 700))
	defer b.do(chromedp.EmulateViewport(1200, 760))
	look()
}

func TestNoPageShowsASecret(t *testing.T) {
	s := newSite(t)
	b := newBrowser(t)
	b.inspect("sign-in", s.console, "API token")
	b.signIn(s.token("operator"))

	s.failShop()
	b.inspect("topology-failed", s.shop, "orders_0", "exit status 3")
	b.inspect("run-failed", s.shop+"/run", "storefront_0")
	release := s.scripts.Hold("storefront/start")
	b.press("Resume")
	b.open(s.shop)
	b.sees("1 starting")
	b.inspect("topology", s.shop, "storefront_1")
	b.inspect("run", s.shop+"/run", "balancer_0")
	release()
	b.sees("10 of 10")
	s.Tutti("update", "shop", "-i", "release=2.5", "-i", "password="+secret+"-2", "--allow-replace").Exits(0)

	b.inspect("deployments", s.console, "shop")
	b.inspect("agents", s.console+"agents", "edge-1")
	b.inspect("inventory", s.console+"inventory", "data-1", "shop")
	b.inspect("node", s.shop+"/nodes/orders_0", "postgres_0", "(sensitive)")
	b.inspect("node-host", s.shop+"/nodes/data_0", "private_address")
	b.inspect("logs", s.shop+"/logs", "creating the account with")
	b.inspect("revisions", s.shop+"/revisions", "password", "2.5")
	s.Tutti("scale", "shop", "storefront=3").Exits(0)
	b.inspect("revisions-compared", s.shop+"/revisions?from=1&to=3", "From revision 1 to 3", "storefront_2", `"2.4" → "2.5"`)
	b.unfold("Outputs (1)")
	b.sees("database")
	b.unfold("Scale…")
	b.photograph("scale")
	b.narrowly(func() { b.photograph("scale-narrow") })
	b.fill("Node", "storefront")
	b.fill("Instances", "9")
	if status := b.press("Scale"); status != http.StatusBadRequest {
		t.Errorf("scaling beyond the bound has the status %d", status)
	}
	b.photograph("refused")
	b.press("Go back")
	b.sees("From revision 1 to 3")
	if status := b.goTo(s.console + "deployments/gone"); status != http.StatusNotFound {
		t.Errorf("a deployment that there is not has the status %d", status)
	}
	b.photograph("not-found")
}

func TestMarkupStaysText(t *testing.T) {
	const (
		node = "<marquee>name</marquee>"
		// An instance's id keeps only the safe characters of its template's name.
		id   = "_marquee_name__marquee__0"
		kind = "<marquee>type</marquee>"
		line = "</pre><marquee>line</marquee> &amp;"
	)
	s := newSite(t)
	s.server.Agent("--pool", "orchestrator")
	release := s.Record("markup").Hold("create")
	s.Tutti("deploy", "markup", "--name", "markup", "--detach").Exits(0)
	b, pages := s.visit("viewer"), s.console+"deployments/markup"

	// The line comes by a live update first, and then with the page.
	b.open(pages + "/logs")
	b.withoutReload(func() {
		release()
		b.sees(line)
	})
	b.inspect("markup-logs", pages+"/logs", line)
	b.inspect("markup-run", pages+"/run", id)
	b.inspect("markup-topology", pages, id, kind)
	b.inspect("markup-node", pages+"/nodes/"+id, node, kind)
	b.inspect("markup-filter", pages+"?template="+url.QueryEscape(node), node, id)
}
