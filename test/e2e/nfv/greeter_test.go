//go:build e2e

package nfv_test

import (
	"archive/zip"
	"bytes"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/test/harness"
)

// greeterID is the vnfdId of examples/vnf.
const greeterID = "7c1f3a52-9d4e-4b86-a0c7-5e2b8f6d1a93"

// pack returns examples/vnf as a zip, with some files replaced. It lacks ETSI's types, which the server must add.
func (s *site) pack(replaced map[string]string) []byte {
	s.t.Helper()
	dir := s.t.TempDir()
	harness.Check(s.t, os.CopyFS(dir, os.DirFS(harness.Path(s.t, "examples/vnf"))))
	for name, content := range replaced {
		harness.Check(s.t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	harness.Check(s.t, writer.AddFS(os.DirFS(dir)))
	harness.Check(s.t, writer.Close())
	return archive.Bytes()
}

// instantiation is the body that instantiates the small flavour at its default level.
func (s *site) instantiation() object {
	return object{"flavourId": "small", "additionalParams": object{"image": s.image}}
}

// greeter is an instance of examples/vnf, seen from outside Tutti.
type greeter struct {
	*harness.Engine
	id   string
	site *site
}

// watch fails the test if the instance leaves anything on the engine, and removes that.
func (s *site) watch(id string) *greeter {
	s.t.Helper()
	engine := harness.Docker(s.t)
	engine.Name = "vnf-" + id
	return &greeter{Engine: engine, id: id, site: s}
}

// machines returns the full id of each running container, by its node.
func (g *greeter) machines() map[string]string {
	g.site.t.Helper()
	machines := map[string]string{}
	for line := range strings.Lines(g.Run("ps", "--no-trunc", "--filter", "label=tutti.deployment="+g.Name, "--format", `{{.Label "tutti.node"}} {{.ID}}`)) {
		node, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		machines[node] = id
	}
	return machines
}

// serves checks that just these workers and the balancer run, and that requests to the balancer reach each worker.
func (g *greeter) serves(workers ...string) {
	t := g.site.t
	t.Helper()
	machines := g.machines()
	if got := slices.Sorted(maps.Keys(machines)); !slices.Equal(got, append([]string{"balancer_0"}, workers...)) {
		t.Fatalf("the containers are %q, want the balancer and %q", got, workers)
	}
	address := strings.Fields(g.Run("inspect", "--format", "{{range .NetworkSettings.Networks}}{{.IPAddress}} {{end}}", machines["balancer_0"]))[0]
	var heard []string
	for range workers {
		heard = append(heard, strings.TrimPrefix(ask(address), "Hello from "))
	}
	if slices.Sort(heard); !slices.Equal(heard, workers) {
		t.Fatalf("the answers came from %q, want %q", heard, workers)
	}
}

// ask returns the balancer's answer, or what went wrong.
func ask(address string) string {
	client := http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://" + net.JoinHostPort(address, "8080"))
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(string(text))
}

// isGone checks that the engine has nothing of the instance.
func (g *greeter) isGone() {
	g.site.t.Helper()
	if left := slices.Concat(g.Own("container"), g.Own("network"), g.Own("volume")); len(left) > 0 {
		g.site.t.Errorf("the engine still has %q", left)
	}
}

// hooks returns the names of the hooks that have run, in order.
func (g *greeter) hooks() []string {
	journal, _ := os.ReadFile(filepath.Join(g.site.Dir, g.Name+".journal"))
	return strings.Fields(string(journal))
}
