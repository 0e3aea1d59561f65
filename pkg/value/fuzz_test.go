package value_test

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// FuzzScalar holds that a scalar is finite, and equals itself in its smallest unit.
func FuzzScalar(f *testing.F) {
	for _, seed := range []string{"1 B", "4.1GB", " -.5e3  kib ", "+1e308 GB", "1e-400 ms", "10 mb", "1 µs", "0x10 B", "1. MB", "GB", "7"} {
		f.Add(seed, true, false)
		f.Add(seed, false, true)
	}
	multipliers := map[string]float64{"B": 1, "KiB": 1 << 10, "MB": 1e6, "Mb": 125e3, "GB": 1e9, "ms": 1e-3, "µs": 1e-6}
	f.Fuzz(func(t *testing.T, text string, relaxed, integral bool) {
		scalar, err := value.ParseScalar(text, "size", &modelv1.Units{Multipliers: multipliers, Relaxed: relaxed, Integral: integral})
		if err != nil {
			return
		}
		magnitude := scalar.GetMagnitude()
		if math.IsInf(magnitude, 0) || math.IsNaN(magnitude) || scalar.GetText() != text {
			t.Fatalf("%q is %v", text, scalar)
		}
		again, err := value.ParseScalar(strconv.FormatFloat(magnitude, 'g', -1, 64)+" B", "size", &modelv1.Units{Multipliers: multipliers})
		if err != nil || again.GetMagnitude() != magnitude {
			t.Fatalf("%q is %v, which reads back as %v, %v", text, magnitude, again, err)
		}
	})
}

// FuzzVersion holds that a version equals itself written in full.
func FuzzVersion(f *testing.F) {
	for _, seed := range []string{"1", "1.10", "2.0.1", "3.1.0.beta", "1.0.0.alpha-10", "01.002", "18446744073709551616.0", "1..2", "1.0.0.-1", "v1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		version, err := value.ParseVersion(text)
		if err != nil {
			return
		}
		full := fmt.Sprintf("%d.%d.%d", version.GetMajor(), version.GetMinor(), version.GetFix())
		if version.GetQualifier() != "" {
			full += fmt.Sprintf(".%s-%d", version.GetQualifier(), version.GetBuild())
		}
		again, err := value.ParseVersion(full)
		wrap := func(v *modelv1.Version) *modelv1.Value {
			return &modelv1.Value{Kind: &modelv1.Value_Version{Version: v}}
		}
		if err != nil || !value.Equal(wrap(version), wrap(again)) {
			t.Fatalf("%q is %v, but %q is %v, %v", text, version, full, again, err)
		}
	})
}
