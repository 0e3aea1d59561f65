//go:build e2e

package bench_test

import (
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func BenchmarkValidate(b *testing.B) {
	b.Run("wide-10000", func(b *testing.B) { againstYAML(b, generate(b, "wide", 10_000), "validate") })
	b.Run("hello", func(b *testing.B) { againstYAML(b, harness.Path(b, "examples/hello/service.yaml"), "validate") })
}
