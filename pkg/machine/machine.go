// Package machine describes the machine that it runs on.
package machine

import (
	"cmp"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Describe leaves out what it cannot find.
func Describe() *modelv1.Machine {
	m := &modelv1.Machine{Os: runtime.GOOS, Architecture: runtime.GOARCH, Cpus: uint32(runtime.NumCPU())}
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		m.Memory = info.Totalram * uint64(info.Unit)
	}
	// os-release(5) gives both places, in this order.
	local, _ := os.ReadFile("/etc/os-release")
	vendor, _ := os.ReadFile("/usr/lib/os-release")
	for line := range strings.Lines(cmp.Or(string(local), string(vendor))) {
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), "ID="); ok {
			m.Distribution = strings.Trim(id, `"'`)
		}
	}
	return m
}
