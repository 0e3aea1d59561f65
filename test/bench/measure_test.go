//go:build e2e

// Package bench_test times whole processes, each against a baseline that runs in
// turn with it, so that the ratios hold on a busy or a slow machine.
package bench_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/test/harness"
)

var buildTools = sync.OnceValues(exec.Command("go", "build", "-o", "../../bin/tools/", "./measure", "./readyaml").CombinedOutput)

// tool returns the path of one of the programs in this folder.
func tool(b *testing.B, name string) string {
	b.Helper()
	if output, err := buildTools(); err != nil {
		b.Fatalf("cannot build: %v\n%s", err, output)
	}
	return harness.Path(b, "bin/tools/"+name)
}

// generate writes a template of a shape and size, and returns its path.
func generate(b *testing.B, shape string, nodes int) string {
	b.Helper()
	generator, dir := harness.Shared(b, "bench/gen.py"), b.TempDir()
	harness.Need(b, "python3")
	new(series).run(b, "python3", generator, shape, strconv.Itoa(nodes), dir)
	return filepath.Join(dir, "service.yaml")
}

// series is the runs of one command.
type series struct {
	times []time.Duration
	// The most memory that any run had resident, in bytes.
	peak int64
	// The processor time of each run.
	cpu []time.Duration
}

// run discards what the command prints, unless it fails.
func (s *series) run(b *testing.B, program string, arguments ...string) {
	b.Helper()
	command := exec.Command(tool(b, "measure"), append([]string{program}, arguments...)...)
	var complaints strings.Builder
	command.Stderr = &complaints
	figures, err := command.Output()
	if err != nil {
		b.Fatalf("%v: %v\n%s", command, err, &complaints)
	}
	var elapsed, cpu time.Duration
	var kibibytes int64
	_, err = fmt.Sscan(string(figures), &elapsed, &cpu, &kibibytes)
	harness.Check(b, err)
	s.times, s.cpu, s.peak = append(s.times, elapsed), append(s.cpu, cpu), max(s.peak, kibibytes<<10)
}

func (s *series) median() time.Duration { return median(s.times) }

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func (s *series) report(b *testing.B) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(s.median().Seconds()*1e3, "ms")
	b.ReportMetric(float64(s.peak)/1e6, "MB")
}

// compare reports how many times as long as a baseline the series takes.
func (s *series) compare(b *testing.B, name string, baseline *series) {
	b.Helper()
	b.ReportMetric(baseline.median().Seconds()*1e3, name+"-ms")
	b.ReportMetric(s.median().Seconds()/baseline.median().Seconds(), "x-"+name)
}

// againstYAML times a command of tutti on a template, and a bare read of it.
func againstYAML(b *testing.B, template, command string, flags ...string) {
	b.Helper()
	tutti, readYAML := harness.Binary(b, "tutti"), tool(b, "readyaml")
	var ours, floor series
	for b.Loop() {
		floor.run(b, readYAML, template)
		ours.run(b, tutti, append([]string{command, template}, flags...)...)
	}
	ours.report(b)
	ours.compare(b, "yaml", &floor)
}

// BenchmarkMeasure checks the method: a process that does nothing is not charged with this one's memory.
func BenchmarkMeasure(b *testing.B) {
	const ballast = 200 << 20
	held := bytes.Repeat([]byte{1}, ballast)
	var nothing series
	for b.Loop() {
		nothing.run(b, "true")
	}
	if nothing.report(b); nothing.peak <= 0 || nothing.peak > ballast/10 {
		b.Fatalf("beside %d bytes, true(1) is said to take %d", len(held), nothing.peak)
	}
}
