//go:build e2e

// Package docker_test deploys containers on a real engine, and judges them with Docker's own client.
package docker_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// world is a sandbox with an engine, whose name the deployment takes.
type world struct {
	*harness.Sandbox
	*harness.Engine
	t     *testing.T
	image string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	return &world{image: harness.Image(t), Engine: harness.Docker(t), Sandbox: harness.New(t), t: t}
}

func (w *world) deploy(template string, flags ...string) *harness.Process {
	return w.Start("tutti", append([]string{"deploy", template, "--name", w.Name}, flags...)...)
}

// container waits until the deployment has one that runs, and returns its id.
func (w *world) container() (id string) {
	w.t.Helper()
	harness.Eventually(w.t, "a container", func() bool {
		id = w.Run("ps", "--quiet", "--filter", "label=tutti.deployment="+w.Name)
		return id != ""
	})
	return id
}

func (w *world) inspect(id any, format string) string {
	w.t.Helper()
	return w.Run("inspect", "--format", format, fmt.Sprint(id))
}

// read returns a file of a container, which is empty if it does not exist.
func (w *world) read(id any, file string) string {
	w.t.Helper()
	return w.Run("exec", fmt.Sprint(id), "bash", "-c", `[[ ! -e $0 ]] || cat "$0"`, file)
}

func (w *world) expect(what, got, want string) {
	w.t.Helper()
	if got != want {
		w.t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestExample(t *testing.T) {
	w := newWorld(t)
	example := harness.Path(t, "examples/container")
	w.Tutti("plan", example, "-i", "base_image="+w.image).Exits(0).Says("serves its runtime", "in board_0 (runtime local)")
	w.deploy(example, "-i", "base_image="+w.image, "-i", "text=it's $5").Wait().Exits(0)

	outputs := w.Outputs(w.Name)
	id := outputs["container"]
	w.expect("the journal", w.read(id, "/srv/journal"), "board configured on board-0\nnotice posted on board-0")
	w.expect("the notice", w.read(id, fmt.Sprint(outputs["posted"])), "it's $5")
	w.expect("the address", fmt.Sprint(outputs["address"]), w.inspect(id, "{{.NetworkSettings.Networks.bridge.IPAddress}}"))
	w.expect("the mount", w.inspect(id, "{{range .Mounts}}{{.Name}} {{.Destination}}{{end}}"), strings.Join(w.Own("volume"), ",")+" /srv")

	w.Tutti("undeploy", w.Name).Exits(0).Says("notice_0")
}

func TestBuiltImageOnNetworks(t *testing.T) {
	const password = "correct-horse"
	w := newWorld(t)
	kept := "kept-" + w.Name
	w.Run("volume", "create", kept)
	t.Cleanup(func() { w.Run("volume", "rm", kept) }) // which fails if undeploy has taken it
	w.Unpack("testdata/stack.txtar", "stack")
	w.Write("inputs.yaml", fmt.Appendf(nil, "{base_image: %q, password: %s, kept: %s}", w.image, password, kept))
	w.deploy("stack", "--inputs", "inputs.yaml").Wait().Exits(0)

	outputs := w.Outputs(w.Name)
	web := fmt.Sprint(outputs["web"])
	w.expect("the page", w.read(web, "/page"), "copied\nbuilt")
	w.expect("what the build saw", w.Run("exec", web, "bash", "-c", "shopt -s dotglob globstar; cd /sent && echo **"), "keys keys/public page")
	w.expect("the environment", w.Run("exec", web, "printenv", "DB_PASSWORD", "DB_ADDRESS", "WORKERS"),
		password+"\n"+w.AddressOf(fmt.Sprint(outputs["db"]))+"\n4")
	w.expect("the port", w.Run("port", web), fmt.Sprint("80/tcp -> 127.0.0.1:", outputs["port"]))
	w.expect("the endpoint", fmt.Sprint(outputs["endpoint"]),
		w.inspect(web, fmt.Sprintf("{{(index .NetworkSettings.Networks %q).IPAddress}}", outputs["front"])))
	w.expect("the mount", w.inspect(web, "{{range .Mounts}}{{.Name}} {{.Destination}} {{.RW}}{{end}}"), kept+" /kept false")
	if reached := w.read(web, "/reached"); !strings.Contains(reached, "refused") {
		t.Errorf("connecting to db by name gave %q", reached)
	}
	w.Run("exec", web, "test", "-d", "/proc/"+w.read(web, "/daemon"))
	logs := w.Tutti("logs", w.Name).Exits(0).Says("the password is").Output()
	if shown := logs + w.inspect(web, "{{.Config.Labels}} {{.Args}}"); strings.Contains(shown, password) {
		t.Errorf("the password is shown: %s", shown)
	}

	built := w.inspect(web, "{{.Config.Image}}")
	w.Tutti("undeploy", w.Name).Exits(0)
	w.expect("the built image", w.Run("images", "--quiet", built), "")
	w.inspect(w.image, "{{.Id}}")
}

func TestStandardTypesWithLoadedImage(t *testing.T) {
	w := newWorld(t)
	w.Unpack("testdata/standard.txtar", "standard")
	saved, seed := "saved-"+w.Name, w.Run("create", w.image, "sleep", "infinity")
	w.Run("commit", seed, saved)
	w.Run("rm", seed)
	w.Run("save", "--output", w.Path("standard/image.tar"), saved)
	w.Run("rmi", saved)
	w.deploy("standard", "--compute", "local").Wait().Exits(0)

	id := w.container()
	w.expect("the script's place", w.read(id, "/configured"), "app-0 runtime noted private*")
	w.expect("the input of create", w.Run("exec", id, "printenv", "COLOUR"), "green")
	w.expect("the archive's own name", w.Run("images", "--quiet", saved), "")
	loaded := w.inspect(id, "{{.Config.Image}}")
	w.Tutti("undeploy", w.Name).Exits(0)
	w.expect("the loaded image", w.Run("images", "--quiet", loaded), "")
}

func TestVolumeOfAnotherIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	taken := "taken-" + w.Name
	w.Run("volume", "create", taken)
	w.Write("volume.yaml", fmt.Appendf(nil, `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    engine: { type: Docker.Runtime }
    data: { type: Docker.Volume, properties: { name: %s }, requirements: [host: engine] }
`, taken))
	w.deploy("volume.yaml").Wait().Exits(1).Says("exists already")
	w.Tutti("undeploy", w.Name).Exits(0)
	w.Run("volume", "rm", taken)
}

func TestNoEngine(t *testing.T) {
	s := harness.New(t)
	s.Setenv("DOCKER_HOST", "unix://"+s.Path("none"))
	s.Tutti("deploy", harness.Path(t, "examples/container"), "--name", "board", "-i", "base_image=any").Exits(1).
		Says("cannot reach the Docker engine")
	s.Tutti("undeploy", "board").Exits(0)
}
