//go:build e2e

package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tutti-tosca/tutti/test/harness"
)

// patience only turns a hang into a failure.
const patience = 3 * time.Minute

// browser is one person's Chromium. It finds things by the words that they see.
type browser struct {
	t   *testing.T
	tab context.Context
}

func newBrowser(t *testing.T) *browser {
	t.Helper()
	program := harness.Need(t, "chromium")
	// The test's own context ends before the browser can be closed in order.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.DisableGPU,
		chromedp.WindowSize(1200, 800),
		// Each server has an authority of its own.
		chromedp.IgnoreCertErrors,
		// Chromium makes no calls of its own, and could reach nothing but loopback if it did.
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-domain-reliability", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	t.Cleanup(cancel)
	tab, cancel := chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := &browser{t, tab}
	b.do(chromedp.Navigate("about:blank"))
	t.Cleanup(func() {
		if t.Failed() {
			text, _ := chromedp.Run(tab, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
			t.Logf("the browser is at %s", text)
		}
	})
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	harness.Check(b.t, chromedp.Do(b.tab, steps...))
}

// ask calls a JavaScript function in the page.
func ask[T any](b *browser, function string, arguments ...any) T {
	b.t.Helper()
	result, err := chromedp.Run(b.tab, chromedp.Evaluate[T](call(b.t, function, arguments...), chromedp.EvalAwaitPromise))
	harness.Check(b.t, err)
	return result
}

func call(t *testing.T, function string, arguments ...any) string {
	t.Helper()
	list, err := json.Marshal(append([]any{}, arguments...))
	harness.Check(t, err)
	return fmt.Sprintf("(%s)(...%s)", function, list)
}

// arrive takes steps that lead to another page, perhaps by way of the sign-in form, and returns that page's status.
func (b *browser) arrive(steps ...chromedp.Action[chromedp.Void]) (status int) {
	b.t.Helper()
	left := ask[float64](b, loadedAt)
	// A step may be cut short by the detour, and so may a look at the page.
	_ = chromedp.Do(b.tab, steps...)
	harness.Eventually(b.t, "another page", func() bool {
		status, _ = chromedp.Run(b.tab, chromedp.Evaluate[int](call(b.t, `left => {
			const passing = document.querySelector("script[data-key]:not([data-admitted])") && localStorage.getItem("key")
			const there = performance.timeOrigin !== left && document.readyState === "complete" && !passing
			return there ? performance.getEntriesByType("navigation")[0].responseStatus : 0
		}`, left)))
		return status != 0
	})
	return status
}

func (b *browser) open(url string) {
	b.t.Helper()
	if status := b.goTo(url); status != http.StatusOK {
		b.t.Fatalf("%s has the status %d", url, status)
	}
}

func (b *browser) goTo(url string) int {
	b.t.Helper()
	return b.arrive(b.script(`url => location.assign(url)`, url))
}

// script is a step that calls a JavaScript function in the page.
func (b *browser) script(function string, arguments ...any) chromedp.Action[chromedp.Void] {
	return chromedp.Evaluate[chromedp.Void](call(b.t, function, arguments...))
}

// linkTo returns where the link that has some words leads.
func (b *browser) linkTo(words string) string {
	b.t.Helper()
	return ask[string](b, "words => ("+findControl+")(words).href", words)
}

// keys presses one after another.
func (b *browser) keys(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		b.do(chromedp.KeyEvent(key))
	}
}

// awaits waits until a JavaScript function of the page returns true.
func (b *browser) awaits(what, function string, arguments ...any) {
	b.t.Helper()
	harness.Eventually(b.t, what, func() bool { return ask[bool](b, function, arguments...) })
}

// findControl returns the first visible link or button that has some words.
const findControl = `words => [...document.querySelectorAll("a, button, summary")].find(
	e => e.checkVisibility() && e.textContent.trim() === words)`

// offers reports whether the page has such a link or button.
func (b *browser) offers(words string) bool {
	b.t.Helper()
	return ask[bool](b, "words => !!("+findControl+")(words)", words)
}

// press works a link or a button by keyboard, and returns the status of the page that it leads to.
func (b *browser) press(words string) int {
	b.t.Helper()
	b.focus(words)
	return b.arrive(chromedp.KeyEvent("\r"))
}

// unfold opens the section or the dialog that has this heading.
func (b *browser) unfold(words string) {
	b.t.Helper()
	b.focus(words)
	b.do(chromedp.KeyEvent("\r"))
}

func (b *browser) focus(words string) {
	b.t.Helper()
	harness.Eventually(b.t, "a link or button "+words, func() bool {
		return ask[bool](b, `words => { const e = (`+findControl+`)(words); e?.focus(); return e === document.activeElement }`, words)
	})
}

// fill types in the field that has a label.
func (b *browser) fill(label, text string) {
	b.t.Helper()
	if !ask[bool](b, `(label, text) => {
		const field = [...document.querySelectorAll("label")].find(e => e.textContent.includes(label))?.control
		if (field) field.value = text
		return !!field
	}`, label, text) {
		b.t.Fatalf("no field is labelled %q", label)
	}
}

func (b *browser) text() string {
	b.t.Helper()
	return ask[string](b, `() => document.body.innerText`)
}

// sees waits until the page shows each text.
func (b *browser) sees(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		harness.Eventually(b.t, "the page to show "+text, func() bool { return strings.Contains(b.text(), text) })
	}
}

const loadedAt = `() => performance.timeOrigin`

// withoutReload fails the test if the page is loaded again while watch runs.
func (b *browser) withoutReload(watch func()) {
	b.t.Helper()
	before := ask[float64](b, loadedAt)
	watch()
	if ask[float64](b, loadedAt) != before {
		b.t.Error("the page was loaded again")
	}
}
