//go:build e2e

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// tunable is one more node, whose configure reads a value and records it.
const tunable = `    tunable:
      type: tosca.nodes.SoftwareComponent
      requirements:
        - host: host0
      interfaces:
        Standard:
          operations:
            configure:
              implementation: configure.sh
              inputs: { setting: %d, record: %q }
`

// BenchmarkUpdate times an embedded update from a template in which one node of
// 10,000 has changed, and a compile of that template.
func BenchmarkUpdate(b *testing.B) {
	needDisk(b)
	tutti, template := harness.Binary(b, "tutti"), generate(b, "wide", 10_000)
	others, record := harness.Read(b, template), filepath.Join(b.TempDir(), "setting")
	set := func(setting int) {
		harness.Check(b, os.WriteFile(template, fmt.Appendf([]byte(others), tunable, setting, record), 0o600))
	}
	set(0)
	harness.Check(b, os.WriteFile(filepath.Join(filepath.Dir(template), "configure.sh"), []byte(`echo "$setting" >"$record"`), 0o600))
	b.Setenv("TUTTI_HOME", filepath.Join(b.TempDir(), "home"))
	b.Setenv("TUTTI_SERVER", "")
	new(series).run(b, tutti, "deploy", template, "--name", "bench", "--compute", "local")

	var ours, floor series
	for b.Loop() {
		setting := len(ours.times) + 1
		set(setting)
		floor.run(b, tutti, "compile", template, "--format", "json")
		ours.run(b, tutti, "update", "bench", template)
		if got := strings.TrimSpace(harness.Read(b, record)); got != fmt.Sprint(setting) {
			b.Fatalf("configure last ran with %s, not %d", got, setting)
		}
	}
	ours.report(b)
	ours.compare(b, "compile", &floor)
	b.ReportMetric(median(ours.cpu).Seconds()/median(floor.cpu).Seconds(), "cpu-x-compile")
}
