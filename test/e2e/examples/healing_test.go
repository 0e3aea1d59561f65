//go:build e2e

package examples_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// clockFile returns the file that the signpost points to.
func clockFile(t *testing.T, sign string) string {
	t.Helper()
	_, file, _ := strings.Cut(strings.TrimSpace(harness.Read(t, sign)), ":")
	return file
}

func awaitTick(t *testing.T, read func() string) {
	t.Helper()
	seen := map[string]bool{"": true}
	harness.Eventually(t, "the clock to tick", func() bool {
		seen[read()] = true
		return len(seen) > 2
	})
}

func TestHealingALostContainer(t *testing.T) {
	t.Parallel()
	image, engine, s := harness.Image(t), harness.Docker(t), harness.New(t)
	sign := filepath.Join(s.Dir, "sign")
	s.Tutti("deploy", harness.Path(t, "examples/healing"), "--name", engine.Name, "--compute", "docker", "--compute-image", image, "-i", "sign="+sign).Exits(0)
	lost := engine.Own("container")[0]
	engine.Run("rm", "--force", lost)
	harness.Check(t, os.Remove(sign))

	s.Tutti("heal", engine.Name, "server").Exits(0)
	containers := engine.Own("container")
	if len(containers) != 1 || containers[0] == lost {
		t.Fatalf("after losing %s, the containers are %q", lost, containers)
	}
	awaitTick(t, func() string { return engine.Run("exec", containers[0], "cat", clockFile(t, sign)) })
	s.Tutti("undeploy", engine.Name).Exits(0)
}

func TestHealingMovesWorkFromALostHost(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	server, sign := s.Serve().Use(), filepath.Join(s.Dir, "sign")
	server.Agent("--pool", "orchestrator")
	lost := server.Agent("--host", "alpha")
	s.Tutti("deploy", harness.Path(t, "examples/healing"), "--name", "clock", "--compute", "inventory", "-i", "sign="+sign).Exits(0)
	spare := server.Agent("--host", "beta")
	ticksOn := func(host *harness.Agent) {
		t.Helper()
		file := clockFile(t, sign)
		if !strings.HasPrefix(file, host.StateDir+"/") {
			t.Fatalf("the clock is at %s, not under %s", file, host.StateDir)
		}
		awaitTick(t, func() string { text, _ := os.ReadFile(file); return string(text) })
	}
	ticksOn(lost)
	s.Tutti("heal", "clock").Exits(0)
	ticksOn(lost)

	// The host goes with all its processes, and its disk.
	lost.Kill()
	for _, process := range s.Residents() {
		if strings.Contains(strings.Join(process.Arguments, " "), lost.StateDir+"/") {
			_ = syscall.Kill(process.PID, syscall.SIGKILL)
		}
	}
	harness.Eventually(t, "the host's files to go", func() bool { return os.RemoveAll(lost.StateDir) == nil })
	harness.Eventually(t, "the server to miss the host", func() bool {
		return strings.Contains(s.Tutti("agent", "list").Exits(0).Stdout, "disconnected")
	})

	s.Tutti("heal", "clock").Exits(0)
	ticksOn(spare)
	s.Tutti("undeploy", "clock").Exits(0)
}
