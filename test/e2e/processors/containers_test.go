//go:build e2e

package processors_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/test/harness"
)

// world backs Compute nodes with containers.
type world struct {
	*harness.Sandbox
	engine *harness.Engine
	tb     testing.TB
}

func newWorld(t *testing.T) world {
	t.Helper()
	t.Parallel()
	return world{tb: t, engine: harness.Docker(t), Sandbox: harness.New(t)}
}

func (w world) deploy(folder, image string, flags ...string) harness.Result {
	return w.patiently(append([]string{"deploy", folder, "--name", w.engine.Name, "--compute", "docker", "--compute-image", image}, flags...)...)
}

// patiently runs a command for as long as it keeps printing, since Puppet is slow to start.
func (w world) patiently(arguments ...string) harness.Result {
	p := w.Start("tutti", arguments...)
	for lines := 1; p.Running(); lines++ {
		harness.Eventually(w.tb, "the next step", func() bool { return !p.Running() || strings.Count(p.Output(), "\n") >= lines })
	}
	return p.Wait()
}

// search returns the files of a container, its mounts among them, that hold a text or have a manifest's name.
func (w world) search(instance, text string) string {
	const script = `for top in /*; do case $top in /proc|/sys|/dev) ;; *)
		grep -rlsF -D skip -e "$1" "$top"; find "$top" -name welcome.pp -o -name farewell.pp -o -name site.pp;; esac; done; true`
	return w.engine.Run("exec", w.engine.ContainerOf(instance), "bash", "-c", script, "search", text)
}

// history returns what the engine says has happened to the deployment's containers since a moment.
func (w world) history(since time.Time) []string {
	stamp := func(at time.Time) string { return fmt.Sprintf("%d.%09d", at.Unix(), at.Nanosecond()) }
	return strings.Split(w.engine.Run("events", "--since", stamp(since), "--until", stamp(time.Now()),
		"--filter", "type=container", "--filter", "label=tutti.deployment="+w.engine.Name, "--filter", "event=start", "--filter", "event=destroy",
		"--format", `{{.Action}} {{index .Actor.Attributes "tutti.node"}}`), "\n")
}

func TestPuppetOnASubtopology(t *testing.T) {
	w := newWorld(t)
	image, began := harness.Image(t, "puppet-agent"), time.Now()
	w.deploy(harness.Path(t, "examples/processor"), image, "-i", "house=Moss Hall").Exits(0)

	up, down := "start puppet_master_yaml_server_0", "destroy puppet_master_yaml_server_0"
	if got, want := w.history(began), []string{"start web_0", up, down}; !slices.Equal(got, want) {
		t.Errorf("in the deploy run the engine saw %q, want %q", got, want)
	}
	w.Tutti("logs", w.engine.Name).Exits(0).Says("installed the module on puppet-master-yaml-server-0")
	if got := w.engine.Run("exec", w.engine.ContainerOf("web_0"), "cat", "/etc/motd"); got != "Welcome to web-0, in Moss Hall." {
		t.Errorf("the server's message is %q", got)
	}
	if found := w.search("web_0", "file('house/name')"); found != "" {
		t.Errorf("the server has the manifest:\n%s", found)
	}

	began = time.Now()
	w.patiently("undeploy", w.engine.Name).Exits(0)
	// The two containers are removed side by side.
	if got := w.history(began); got[0] != up || !slices.Equal(slices.Sorted(slices.Values(got[1:])), []string{down, "destroy web_0"}) {
		t.Errorf("in the teardown the engine saw %q", got)
	}
}

func TestPuppetOnANode(t *testing.T) {
	w := newWorld(t)
	w.Unpack("testdata/node.txtar", "app")
	w.deploy("app", harness.Image(t, "puppet-agent")).Exits(0)

	if got := w.engine.Run("exec", w.engine.ContainerOf("web_0"), "cat", "/record"); got != "green, compiled on master-0 for web-0" {
		t.Errorf("the manifest recorded %q", got)
	}
	w.engine.Run("exec", w.engine.ContainerOf("master_0"), "test", "!", "-e", "/record")
	const comment = "a comment that only the manifest has"
	if w.search("master_0", comment) == "" {
		t.Error("the search does not find the manifest even on the processor")
	}
	if found := w.search("web_0", comment); found != "" {
		t.Errorf("the target has the manifest:\n%s", found)
	}
	w.Tutti("undeploy", w.engine.Name).Exits(0)
}

func TestAnsibleOnAPool(t *testing.T) {
	harness.Need(t, "ansible-playbook")
	w := newWorld(t)
	w.Unpack("testdata/pool.txtar", "app")
	image, record := harness.Image(t), w.Path("record")

	w.Setenv("TUTTI_POOLS", "other")
	w.deploy("app", image, "-i", "record="+record).Exits(1).Says("unknown-pool", "the known pools are: orchestrator, other")
	w.Setenv("TUTTI_POOLS", "ansible")
	w.Tutti("plan", "app", "--compute", "local", "-i", "record="+record).Exits(0).Says("pool ansible", "processor")
	// The home has remembered the pool.
	w.Setenv("TUTTI_POOLS", "")
	w.deploy("app", image, "-i", "record="+record).Exits(0)

	address := w.engine.AddressOf(w.engine.ContainerOf("web_0"))
	if got, want := harness.Read(t, record), "web_0 at "+address; got != want {
		t.Errorf("the playbook recorded %q, want %q", got, want)
	}
	w.Tutti("undeploy", w.engine.Name).Exits(0)
}
