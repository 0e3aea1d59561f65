package harness

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// Engine is the Docker engine, seen through Docker's own client, so that what
// a test finds there owes nothing to Tutti.
//
// Tests share the engine. What is a test's own has a label whose value is the
// test's [Engine.Name], or the name of a deployment that begins with it.
type Engine struct {
	// Name is unique to the test, which gives it to its deployment.
	Name string

	tb testing.TB
}

// Docker returns the engine, which is a prerequisite. The test fails if it leaves
// a container, a network or a volume of its own behind, and these are removed.
func Docker(tb testing.TB) *Engine {
	tb.Helper()
	needDocker(tb)
	unique := sha256.Sum256([]byte(tb.TempDir()))
	e := &Engine{Name: fmt.Sprintf("test-%x", unique[:5]), tb: tb}
	tb.Cleanup(e.close)
	return e
}

func needDocker(tb testing.TB) {
	tb.Helper()
	if exec.Command("docker", "version").Run() != nil {
		Missing(tb, "a Docker engine and its client")
	}
}

// Run runs Docker's client, and returns what it printed, trimmed.
func (e *Engine) Run(arguments ...string) string {
	e.tb.Helper()
	return run(e.tb, "docker", arguments...)
}

// Own returns the ids of the test's own objects of a kind: "container", "network" or "volume".
func (e *Engine) Own(kind string) (ids []string) {
	e.tb.Helper()
	arguments := []string{kind, "ls", "--format", "{{.Name}} {{.Labels}}"}
	if kind == "container" {
		arguments = []string{kind, "ls", "--all", "--format", "{{.ID}} {{.Labels}}"}
	}
	for line := range strings.Lines(e.Run(arguments...)) {
		if id, labels, _ := strings.Cut(line, " "); strings.Contains(labels, e.Name) {
			ids = append(ids, id)
		}
	}
	return ids
}

// ContainerOf returns the id of a node instance's container in the test's deployment, running or not, or "".
func (e *Engine) ContainerOf(instance string) string {
	e.tb.Helper()
	return e.Run("ps", "--all", "--quiet", "--filter", "label=tutti.deployment="+e.Name, "--filter", "label=tutti.node="+instance)
}

// AddressOf returns the address of a container that is on one network.
func (e *Engine) AddressOf(container string) string {
	e.tb.Helper()
	return e.Run("inspect", "--format", "{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}", container)
}

func (e *Engine) close() {
	for _, kind := range []string{"container", "network", "volume"} {
		left := e.Own(kind)
		if len(left) == 0 {
			continue
		}
		if !e.tb.Failed() {
			e.tb.Errorf("left behind: %s %q", kind, left)
		}
		e.Run(append([]string{kind, "rm", "--force"}, left...)...)
	}
}
