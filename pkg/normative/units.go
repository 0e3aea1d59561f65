package normative

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// Units returns the scalar-unit types by name (1.3 section 3.3.6).
func Units() map[string]*modelv1.Units {
	return map[string]*modelv1.Units{
		Size: {Canonical: "B", Relaxed: true, Multipliers: map[string]float64{
			"B": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12,
			"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40,
		}},
		Time: {Canonical: "s", Relaxed: true, Multipliers: map[string]float64{
			"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9,
		}},
		Frequency: {Canonical: "Hz", Relaxed: true, Multipliers: map[string]float64{
			"Hz": 1, "kHz": 1e3, "MHz": 1e6, "GHz": 1e9,
		}},
		Bitrate: {Canonical: "bps", Relaxed: true, Multipliers: map[string]float64{
			"bps": 1, "Kbps": 1e3, "Mbps": 1e6, "Gbps": 1e9, "Tbps": 1e12,
			"Kibps": 1 << 10, "Mibps": 1 << 20, "Gibps": 1 << 30, "Tibps": 1 << 40,
			"Bps": 8, "KBps": 8e3, "MBps": 8e6, "GBps": 8e9, "TBps": 8e12,
			"KiBps": 8 << 10, "MiBps": 8 << 20, "GiBps": 8 << 30, "TiBps": 8 << 40,
		}},
	}
}
