//go:build e2e

package bench_test

import (
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// scaleRuns is how often a template of 100,000 nodes is compiled, whatever -benchtime says.
const scaleRuns = 3

func BenchmarkCompile(b *testing.B) {
	for _, shape := range []string{"wide", "dangling"} {
		b.Run(shape+"-10000", func(b *testing.B) { againstYAML(b, generate(b, shape, 10_000), "compile", "--format", "json") })
		b.Run(shape+"-100000", func(b *testing.B) { againstATenth(b, shape, 100_000) })
	}
}

// againstATenth times the compilation of a template, and of one with a tenth of its nodes.
func againstATenth(b *testing.B, shape string, nodes int) {
	b.Helper()
	tutti, large, small := harness.Binary(b, "tutti"), generate(b, shape, nodes), generate(b, shape, nodes/10)
	var ours, tenth series
	for b.Loop() {
		if len(ours.times) < scaleRuns {
			tenth.run(b, tutti, "compile", small, "--format", "json")
			ours.run(b, tutti, "compile", large, "--format", "json")
		}
	}
	ours.report(b)
	ours.compare(b, "tenth", &tenth)
}
