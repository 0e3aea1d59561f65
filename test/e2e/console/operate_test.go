//go:build e2e

package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// awaitNode waits until the topology shows a state beside a node's name, and returns the colour of that state.
func (b *browser) awaitNode(node, state string) (colour string) {
	b.t.Helper()
	harness.Eventually(b.t, node+" to be drawn as "+state, func() bool {
		colour = ask[string](b, `(node, state) => {
			const beside = [...document.querySelectorAll("a")].map(e => e.textContent === node && e.nextElementSibling)
			const badge = beside.find(e => e?.textContent === state)
			return badge ? getComputedStyle(badge).color : ""
		}`, node, state)
		return colour != ""
	})
	return colour
}

func TestAnOperatorWatchesAndActs(t *testing.T) {
	s := newSite(t)
	b := newBrowser(t)
	b.open(s.console)
	if status := b.signIn("guess"); status != http.StatusForbidden {
		t.Errorf("signing in with a wrong token has the status %d", status)
	}
	b.sees("not one of Tutti's")
	b.signIn(s.token("operator"))
	b.sees("no deployments")

	release, mend := s.scripts.Hold("postgres/create"), s.scripts.Fail("orders/create")
	b.withoutReload(func() {
		s.deployShop()
		b.sees("shop", "running")
	})
	b.press("shop")
	b.withoutReload(func() {
		busy := b.awaitNode("postgres_0", "creating")
		release()
		good, bad := b.awaitNode("postgres_0", "started"), b.awaitNode("orders_0", "failed")
		if busy == good || good == bad || bad == busy {
			t.Errorf("the three states have the colours %s, %s and %s", busy, good, bad)
		}
		s.AwaitState("shop", "failed")
		b.sees("exit status 3", "Resume")
	})

	b.press("orders_0:Standard.create")
	b.sees("orders/create: failing on request")
	mend()
	release = s.scripts.Hold("orders/create")
	b.press("Resume")
	b.withoutReload(func() {
		release()
		b.sees("creating the account with", "10 of 10")
	})
	s.scripts.Ran("nginx/create", "postgres/create", "orders/create", "orders/create", "cache/start",
		"storefront/start", "storefront/start", "balancer/start")

	s.scripts.Hold("storefront/start")
	b.press("Topology")
	b.unfold("Scale…")
	b.fill("Node", "storefront")
	b.fill("Instances", "3")
	b.press("Scale")
	b.awaitNode("storefront_2", "starting")
	b.unfold("Cancel…")
	b.press("Cancel the run")
	s.AwaitState("shop", "cancelled")

	b.unfold("Undeploy…")
	b.press("Undeploy shop")
	b.sees("shop has been undeployed", "no deployments")
	b.photograph("undeployed")
	if left := s.Deployments(); len(left) > 0 {
		t.Errorf("%v is still deployed", left)
	}

	b.press("Sign out")
	b.open(s.console + "agents")
	if text := b.text(); !strings.Contains(text, "API token") || strings.Contains(text, "edge-1") {
		t.Error("the agents are shown after signing out")
	}
}
