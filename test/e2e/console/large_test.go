//go:build e2e

package console_test

import (
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// expectLight fails the test if the page has more elements than a browser patches with ease.
func (b *browser) expectLight(name string) {
	b.t.Helper()
	if count := ask[int](b, `() => document.querySelectorAll("*").length`); count > 12_000 {
		b.t.Errorf("the page %s has %d elements", name, count)
	}
}

func TestFiveThousandNodes(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Unpack("testdata/farm.txtar", ".")
	s.Record("farm").Fail("gate")
	s.Tutti("deploy", "farm", "--name", "farm").Exits(1)
	b := newBrowser(t)
	pages := s.Start("tutti", "ui").Await(`http://\S+/ui/k/\w+/`)[0] + "deployments/farm"

	b.inspect("large-topology", pages, "5000 nodes", "worker × 4998")
	b.expectLight("topology")
	b.press("worker × 4998")
	b.press("Next")
	b.sees("Page 2 of 25", "worker_200")
	b.expectLight("instances")
	b.inspect("large-run", pages+"/run", "Waiting (4998)")
	b.expectLight("run")

	b.open(pages + "/logs?step=chatter_0:Standard.create")
	b.sees("line 50000", "Earlier lines are not shown")
	b.photograph("large-logs")
	b.expectLight("logs")
}

func TestALogFollowsItsEndUnlessTheReaderHasLeftIt(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Unpack("testdata/farm.txtar", ".")
	scripts := s.Record("talk")
	second, third := scripts.Hold("second"), scripts.Hold("third")
	b := newBrowser(t)
	pages := s.Start("tutti", "ui").Await(`http://\S+/ui/k/\w+/`)[0] + "deployments/talk"
	deploy := s.Start("tutti", "deploy", "talk", "--name", "talk")
	scripts.Await("begin second")

	const inView = `text => {
		const line = [...document.querySelectorAll("samp")].find(e => e.textContent === text)?.getBoundingClientRect()
		const log = document.getElementById("log").getBoundingClientRect()
		return line?.top >= log.top && line?.bottom <= log.bottom
	}`
	b.open(pages + "/logs")
	b.awaits("the end of the log", inView, "first 100")
	b.do(b.script(`() => { window.firstLine = document.querySelector("samp") }`))
	second()
	b.awaits("the new end of the log", inView, "second 100")
	b.do(b.script(`() => { document.getElementById("log").scrollTop = 0 }`))
	third()
	deploy.Wait().Exits(0)
	b.sees("third 100", "3 of 3")
	if !ask[bool](b, inView, "first 1") {
		t.Error("the reader was taken from the start of the log")
	}
	if !ask[bool](b, `() => firstLine.isConnected && document.querySelectorAll("samp").length === 3 * 102`) {
		t.Error("the lines were not each added once")
	}
}
