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

// Facts leaves out what it cannot find.
func Facts() *modelv1.Machine {
	m := &modelv1.Machine{Os: runtime.GOOS, Architecture: runtime.GOARCH, Cpus: uint32(runtime.NumCPU())}
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		m.Memory = installedMemory(os.DirFS("/sys/devices/system/memory"), info.Totalram*uint64(info.Unit))
	}
	var root unix.Statfs_t
	if unix.Statfs("/", &root) == nil {
		m.Disk = root.Blocks * uint64(root.Frsize)
	}
	// os-release(5) gives both places, in this order.
	local, _ := os.ReadFile("/etc/os-release")
	vendor, _ := os.ReadFile("/usr/lib/os-release")
	for line := range strings.Lines(cmp.Or(string(local), string(vendor))) {
		switch key, text, _ := strings.Cut(strings.TrimSpace(line), "="); key {
		case "ID":
			m.Distribution = strings.Trim(text, `"'`)
		case "VERSION_ID":
			m.Version = strings.Trim(text, `"'`)
		}
	}
	if private, public, err := Addresses(); err == nil {
		m.PrivateAddress, m.PublicAddress = private, public
	}
	return m
}
