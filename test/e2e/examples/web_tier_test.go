//go:build e2e

package examples_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/test/harness"
)

// tier is a deployment of examples/web-tier, named "web".
type tier struct {
	*harness.Sandbox
	t   *testing.T
	url string
}

func deployTier(t *testing.T) *tier {
	t.Helper()
	t.Parallel()
	for _, programs := range [][]string{{"haproxy", "/usr/sbin/haproxy"}, {"python3"}} {
		if !slices.ContainsFunc(programs, func(name string) bool { _, err := exec.LookPath(name); return err == nil }) {
			harness.Missing(t, programs[0])
		}
	}
	// HAProxy cannot choose a port.
	free, err := net.Listen("tcp", harness.AnyPort)
	harness.Check(t, err)
	_, port, _ := strings.Cut(free.Addr().String(), ":")
	harness.Check(t, free.Close())

	s := harness.New(t)
	s.Tutti("deploy", harness.Path(t, "examples/web-tier"), "--compute", "local", "--name", "web", "-i", "port="+port).Exits(0)
	return &tier{s, t, fmt.Sprint(s.Outputs("web")["url"])}
}

// get makes a connection of its own, so that the client never repeats a request.
func (w *tier) get() (string, error) {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodGet, w.url, nil)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, page)
	}
	return strings.TrimSpace(string(page)), err
}

// serves checks that requests reach these instances and no others, and that no others run.
func (w *tier) serves(release string, instances ...int) {
	w.t.Helper()
	want, got := map[string]bool{}, map[string]bool{}
	for _, i := range instances {
		want[fmt.Sprintf("The %s page, from web_%d", release, i)] = true
	}
	for range 20 {
		page, err := w.get()
		harness.Check(w.t, err)
		got[page] = true
	}
	if diff := cmp.Diff(want, got); diff != "" {
		w.t.Errorf("the pages (-want +got):\n%s", diff)
	}
	if running := w.servers(); len(running) != len(instances) {
		w.t.Errorf("the servers that run are %v, want %v", running, instances)
	}
}

// servers returns the web servers' process ids, by instance.
func (w *tier) servers() map[string]int {
	pids := map[string]int{}
	for _, process := range w.Residents() {
		if i := slices.Index(process.Arguments, "app/server.py"); i >= 0 {
			pids[process.Arguments[i+1]] = process.PID
		}
	}
	return pids
}

// untouched checks that instances are still the processes that they were.
func (w *tier) untouched(before map[string]int, instances ...string) {
	w.t.Helper()
	now := w.servers()
	for _, instance := range instances {
		if now[instance] != before[instance] {
			w.t.Errorf("%s was process %d, and is now %d", instance, before[instance], now[instance])
		}
	}
}

// underTraffic sends requests for as long as a change takes, and returns the pages that came. None may fail.
func (w *tier) underTraffic(change func()) []string {
	w.t.Helper()
	ctx, stop := context.WithCancel(w.t.Context())
	var client sync.WaitGroup
	pages := map[string]bool{}
	client.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			page, err := w.get()
			if err != nil {
				w.t.Errorf("a request failed: %v", err)
				return
			}
			pages[page] = true
		}
	})
	func() {
		defer client.Wait()
		defer stop()
		change()
	}()
	return slices.Sorted(maps.Keys(pages))
}

func TestScalingBehindABalancer(t *testing.T) {
	w := deployTier(t)
	w.serves("blue", 0, 1)
	first := w.servers()

	w.underTraffic(func() { w.Tutti("scale", "web", "web=5").Exits(0) })
	w.serves("blue", 0, 1, 2, 3, 4)
	w.untouched(first, "web_0", "web_1")
	w.Tutti("scale", "web", "web=6").Exits(1).Says("5")

	w.underTraffic(func() { w.Tutti("scale", "web", "web=1").Exits(0) })
	w.serves("blue", 0)
	w.untouched(first, "web_0")
	if members := harness.Read(t, w.WorkFile("run/haproxy.cfg")); strings.Count(members, "  server ") != 1 {
		t.Errorf("the balancer's configuration is\n%s", members)
	}
	w.Tutti("undeploy", "web").Exits(0)
}

func TestARollingUpdateLosesNoRequest(t *testing.T) {
	w := deployTier(t)
	w.Tutti("scale", "web", "web=3").Exits(0)
	pages := w.underTraffic(func() { w.Tutti("update", "web", "-i", "release=green").Exits(0) })
	if all := strings.Join(pages, "\n"); !strings.Contains(all, "blue") || !strings.Contains(all, "green") {
		t.Errorf("requests during the update got only %q", pages)
	}
	w.serves("green", 0, 1, 2)

	before := w.servers()
	w.underTraffic(func() { w.Tutti("update", "web", "-i", "release=purple").Exits(1).Says("web_0", "purple.txt") })
	w.serves("green", 1, 2)
	w.untouched(before, "web_1", "web_2")

	w.underTraffic(func() { w.Tutti("rollback", "web").Exits(0) })
	w.serves("green", 0, 1, 2)
	w.untouched(before, "web_1", "web_2")
	w.Tutti("undeploy", "web").Exits(0)
}

func TestANotificationScalesTheTier(t *testing.T) {
	w := deployTier(t)
	report := func(percent string) {
		w.Tutti("notify", "web", "balancer", "Monitor.measured", "-i", "percent="+percent).Exits(0)
	}
	report("93")
	w.serves("blue", 0, 1, 2)
	report("50")
	w.serves("blue", 0, 1, 2)
	// The third finds the tier at its least size.
	for range 3 {
		report("5")
	}
	w.serves("blue", 0)
	w.Tutti("undeploy", "web").Exits(0)
}
