//go:build e2e

package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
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
	program, err := exec.LookPath("chromium")
	if err != nil {
		harness.Missing(t, "chromium")
	}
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

// load takes steps that lead to another page, and returns its HTTP status.
func (b *browser) load(steps ...chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.tab, steps...)
	harness.Check(b.t, err)
	return int(response.Status)
}

func (b *browser) open(url string) {
	b.t.Helper()
	if status := b.load(chromedp.Navigate(url)); status != http.StatusOK {
		b.t.Fatalf("%s has the status %d", url, status)
	}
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
	return b.load(chromedp.KeyEvent("\r"))
}

// unfold opens the section that has this heading.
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

// withoutReload fails the test if the page is loaded again while watch runs.
func (b *browser) withoutReload(watch func()) {
	b.t.Helper()
	const loadedAt = `() => performance.timeOrigin`
	before := ask[float64](b, loadedAt)
	watch()
	if ask[float64](b, loadedAt) != before {
		b.t.Error("the page was loaded again")
	}
}
