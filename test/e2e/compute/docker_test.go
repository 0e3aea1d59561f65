//go:build e2e

// Package compute_test backs Compute nodes with containers, on a real Docker engine.
package compute_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func pair(t *testing.T) (*harness.Sandbox, *harness.Engine) {
	t.Helper()
	t.Parallel()
	engine, s := harness.Docker(t), harness.New(t)
	s.Unpack("testdata/pair.txtar", "pair")
	return s, engine
}

func deploy(s *harness.Sandbox, engine *harness.Engine, image string) *harness.Process {
	return s.Start("tutti", "deploy", "pair", "--name", engine.Name, "--compute", "docker", "--compute-image", image)
}

// derive returns an image that is the base image after a command has run in it.
func derive(t *testing.T, engine *harness.Engine, command string) string {
	t.Helper()
	name := engine.Name + "-image"
	engine.Run("run", "--name", name, "--network", "none", harness.Image(t), "bash", "-c", command)
	engine.Run("commit", name, name)
	engine.Run("rm", name)
	t.Cleanup(func() { engine.Run("rmi", "--force", name) })
	return name
}

func checkConversation(t *testing.T, outputs map[string]any) {
	t.Helper()
	if outputs["listener"] != "back-0" || outputs["caller"] != "front-0 heard back-0 and back-0" {
		t.Errorf("the scripts recorded %v", outputs)
	}
}

func TestTwoHostsReachEachOther(t *testing.T) {
	s, engine := pair(t)
	deploy(s, engine, harness.Image(t)).Wait().Exits(0)
	outputs := s.Outputs(engine.Name)
	checkConversation(t, outputs)

	const format = "{{.HostConfig.NanoCpus}} {{.HostConfig.Memory}} {{range .Mounts}}{{.RW}} {{end}}{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}"
	address, _ := outputs["address"].(string)
	if got, want := engine.Run("inspect", "--format", format, engine.ContainerOf("back_0")), "1000000000 268435456 false false "+address; got != want {
		t.Errorf("the container is %q, want %q", got, want)
	}

	s.Tutti("undeploy", engine.Name).Exits(0).Says("caller_0", "Standard.delete")
	if doors, err := os.ReadDir(filepath.Join(s.Home, "hosts")); err != nil || len(doors) > 0 {
		t.Errorf("undeploy left the sockets %v (%v)", doors, err)
	}
}

func TestResumeAfterKill(t *testing.T) {
	s, engine := pair(t)
	first := deploy(s, engine, derive(t, engine, "touch /hold /journal"))
	var back string
	harness.Eventually(t, "the script to begin", func() bool {
		back = engine.ContainerOf("back_0")
		// The engine lists a new container a moment before it can be inspected.
		running := back != "" && engine.Run("ps", "--quiet", "--filter", "status=running", "--filter", "id="+back) != ""
		return running && engine.Run("exec", back, "cat", "/journal") != ""
	})
	first.Kill()
	engine.Run("exec", back, "rm", "/hold")

	s.Tutti("resume", engine.Name).Exits(0)
	checkConversation(t, s.Outputs(engine.Name))
	if journal := engine.Run("exec", back, "cat", "/journal"); journal != "begun" {
		t.Errorf("the script recorded %q, want one beginning", journal)
	}
	s.Tutti("undeploy", engine.Name).Exits(0)
}

func TestMissingImage(t *testing.T) {
	s, engine := pair(t)
	registry := httptest.NewServer(http.NotFoundHandler())
	defer registry.Close()
	image := strings.TrimPrefix(registry.URL, "http://") + "/absent:1"
	deploy(s, engine, image).Wait().Exits(1).Says("back_0:Provider.create failed", `has no image "`+image+`"`)
	s.Tutti("undeploy", engine.Name).Exits(0)
}

func TestAgentThatCannotStart(t *testing.T) {
	s, engine := pair(t)
	deploy(s, engine, derive(t, engine, "touch /var/lib/tutti")).Wait().Exits(1).
		Says("back_0:Provider.await_agent failed", "before its agent connected", "/var/lib/tutti: not a directory")
	s.Tutti("undeploy", engine.Name).Exits(0)
}
