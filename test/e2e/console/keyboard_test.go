//go:build e2e

package console_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// focused names what has the focus, which must be seen to have it.
func (b *browser) focused() string {
	b.t.Helper()
	return ask[string](b, `() => {
		const e = document.activeElement
		const name = (e.ariaLabel ?? e.labels?.[0]?.textContent ?? e.textContent).trim().split(": ")[0]
		return getComputedStyle(e).outlineStyle === "none" ? "unseen: " + e.nodeName : name
	}`)
}

func (b *browser) expectFocus(want string) {
	b.t.Helper()
	if got := b.focused(); got != want {
		b.t.Errorf("the focus is on %q, want %q", got, want)
	}
}

// tabTo presses Tab until something has the focus, and returns what it has passed.
func (b *browser) tabTo(name string) (passed []string) {
	b.t.Helper()
	for b.keys(kb.Tab); b.focused() != name; b.keys(kb.Tab) {
		if passed = append(passed, b.focused()); len(passed) > 40 {
			b.t.Fatalf("Tab leads to %q, and not to %s", passed, name)
		}
	}
	return passed
}

func TestTheKeyboardIsEnoughAndARefreshDisturbsNothing(t *testing.T) {
	s := newSite(t)
	s.failShop()
	b := newBrowser(t)
	b.open(s.shop)
	b.awaits("the token's field to have the focus", `() => document.activeElement.name === "token"`)
	b.keys(s.token("operator"))
	b.arrive(chromedp.KeyEvent(kb.Enter))
	b.do(chromedp.EmulateViewport(1200, 400))
	want := []string{
		"Skip to the content", "Tutti", "Deployments", "Agents", "Inventory", "Sign out", "Resume", "Scale…", "Undeploy…",
		"orders_0:Standard.create", "Outputs (1)", "Topology", "Run", "Logs", "Revisions", "10 nodes", "1 failed", "3 initial", "6 started",
	}
	if got := b.tabTo("Filter by Name or type"); !slices.Equal(got, want) {
		t.Errorf("Tab leads to %q, want %q", got, want)
	}

	// The notice of the failure goes, the actions become others, and the nodes change.
	releaseOrders, releaseBalancer := s.scripts.Hold("orders/create"), s.scripts.Hold("balancer/start")
	b.keys("sto")
	s.Tutti("resume", "shop", "--detach").Exits(0)
	b.awaitNode("orders_0", "creating")
	b.keys("re")
	if typed := ask[string](b, `() => document.activeElement.value`); typed != "store" {
		t.Errorf("the filter has %q", typed)
	}
	b.tabTo("storefront_1")
	const place = `() => Math.round(document.activeElement.getBoundingClientRect().top)`
	before := ask[int](b, place)
	releaseOrders()
	b.awaitNode("balancer_0", "starting")
	b.expectFocus("storefront_1")
	if after := ask[int](b, place); after != before {
		t.Errorf("the link has moved in the window from %d to %d", before, after)
	}
	scrolled := ask[int](b, `() => Math.round(scrollY)`)
	b.arrive(chromedp.KeyEvent(kb.Enter))
	b.arrive(b.script(`() => history.back()`))
	b.awaits("going back to restore the place", `y => y > 0 && Math.round(scrollY) === y`, scrolled)

	b.tabTo("Cancel…")
	b.keys(kb.Enter)
	b.expectFocus("Let it run")
	b.keys(kb.Escape)
	b.expectFocus("Cancel…")
	releaseBalancer()
	b.sees("10 of 10")

	b.tabTo("Scale…")
	b.keys(kb.Enter, "storefront", kb.Tab, "3")
	s.Tutti("update", "shop", "-i", "release=2.5").Exits(0)
	b.sees("revision 2", "succeeded")
	b.expectFocus("Instances")
	b.arrive(chromedp.KeyEvent(kb.Enter))
	b.awaitNode("storefront_2", "started")
}

func TestArrowsMoveAmongTheBars(t *testing.T) {
	s := newSite(t)
	s.failShop()
	b := s.visit("viewer")
	b.open(s.shop + "/run?q=data")
	b.tabTo("Steps by host")
	b.keys(kb.ArrowRight)
	first := b.focused()
	b.keys(kb.ArrowRight, kb.ArrowLeft, kb.ArrowUp)
	b.expectFocus(first)
	b.keys(kb.Tab)
	if got := b.focused(); !strings.HasPrefix(got, "Critical path") {
		t.Errorf("Tab leads from a bar to %q", got)
	}
	b.tabTo("Steps by host")
	b.keys(kb.ArrowRight, kb.ArrowRight, kb.ArrowRight, kb.ArrowRight)
	b.arrive(chromedp.KeyEvent(kb.Enter))
	b.sees("Log of orders_0:Standard.create", "failing on request")
}
