//go:build e2e

package bench_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/test/harness"
)

const (
	// scriptsPerNode is how many operations the generator gives a node.
	scriptsPerNode = 3
	// deployRuns is how often 1,000 nodes are deployed, whatever -benchtime says.
	deployRuns = 5
)

func BenchmarkDeploy(b *testing.B) {
	needDisk(b)
	b.Run("wide-1000", func(b *testing.B) { againstBash(b, "ops-wide", 1000, 2) })
	b.Run("chain-1000", func(b *testing.B) { againstBash(b, "ops-chain", 1000, 1) })
	b.Run("wide-10000", func(b *testing.B) { deployAgainstATenth(b, "ops-wide", 10_000) })
	b.Run("chain-10000", func(b *testing.B) { deployAgainstATenth(b, "ops-chain", 10_000) })
}

func scriptOf(template string) string { return filepath.Join(filepath.Dir(template), "noop.sh") }

// needDisk refuses a temporary folder in which a sync costs nothing.
func needDisk(b *testing.B) {
	b.Helper()
	var folder unix.Statfs_t
	harness.Check(b, unix.Statfs(b.TempDir(), &folder))
	if folder.Type == unix.TMPFS_MAGIC {
		b.Fatalf("%s is in memory: set TMPDIR to a folder on a disk", os.TempDir())
	}
}

// againstBash times an embedded deploy, and its scripts alone, so many at once.
func againstBash(b *testing.B, shape string, nodes, atOnce int) {
	b.Helper()
	template := generate(b, shape, nodes)
	var ours, floor series
	for b.Loop() {
		if len(ours.times) < deployRuns {
			floor.runScript(b, scriptOf(template), nodes*scriptsPerNode, atOnce)
			ours.deploy(b, template)
		}
	}
	ours.report(b)
	ours.compare(b, "bash", &floor)
}

// deployAgainstATenth times one large deploy, amid three with a tenth of its nodes.
func deployAgainstATenth(b *testing.B, shape string, nodes int) {
	b.Helper()
	large, small := generate(b, shape, nodes), generate(b, shape, nodes/10)
	var ours, tenth series
	for b.Loop() {
		if len(ours.times) == 0 {
			tenth.deploy(b, small)
			ours.deploy(b, large)
			tenth.deploy(b, small)
			tenth.deploy(b, small)
		}
	}
	ours.report(b)
	ours.compare(b, "tenth", &tenth)
}

// deploy starts from an empty home.
func (s *series) deploy(b *testing.B, template string) {
	b.Helper()
	b.Setenv("TUTTI_HOME", filepath.Join(b.TempDir(), "home"))
	b.Setenv("TUTTI_SERVER", "")
	s.run(b, harness.Binary(b, "tutti"), "deploy", template, "--name", "bench")
}

// runScript starts bash directly, with the variables that an agent passes on.
func (s *series) runScript(b *testing.B, script string, times, atOnce int) {
	b.Helper()
	var environment []string
	for name, value := range runner.Inherited() {
		environment = append(environment, name+"="+value)
	}
	var scripts errgroup.Group
	scripts.SetLimit(atOnce)
	began := time.Now()
	for range times {
		scripts.Go(func() error {
			command := exec.Command("/bin/bash", script)
			command.Env = environment
			return command.Run()
		})
	}
	harness.Check(b, scripts.Wait())
	s.times = append(s.times, time.Since(began))
}
