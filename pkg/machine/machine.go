// Package machine describes the machine that it runs on.
package machine

import (
	"cmp"
	"net"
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

// Addresses takes the first IPv4 address of each kind. Where there is only one
// kind it serves as both, and loopback does where there is neither.
func Addresses() (private, public string, err error) {
	all, err := net.InterfaceAddrs()
	for _, address := range all {
		switch network, ok := address.(*net.IPNet); {
		case !ok || network.IP.To4() == nil || !network.IP.IsGlobalUnicast():
		case network.IP.IsPrivate():
			private = cmp.Or(private, network.IP.String())
		default:
			public = cmp.Or(public, network.IP.String())
		}
	}
	private = cmp.Or(private, public, "127.0.0.1")
	return private, cmp.Or(public, private), err
}
