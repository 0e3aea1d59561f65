package cloudstack

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

func TestTheSmallestFittingOfferingIsChosen(t *testing.T) {
	offerings := []serviceOffering{
		{item: item{Name: "custom"}, IsCustomized: true, ServiceOfferingDetails: map[string]string{"maxcpunumber": "32", "minmemory": "1024"}},
		{item: item{Name: "large"}, CPUNumber: 4, Memory: 8192},
		{item: item{Name: "medium"}, CPUNumber: 2, Memory: 4096, RootDiskSize: 20},
		{item: item{Name: "small"}, CPUNumber: 1, Memory: 1024},
		{item: item{Name: "too small to boot"}, CPUNumber: 1, Memory: 128},
	}
	for _, c := range []struct {
		spec provider.MachineSpec
		want string
	}{
		{provider.MachineSpec{}, "small"},
		{provider.MachineSpec{Memory: gibibyte}, "small"},
		{provider.MachineSpec{Memory: gibibyte + 1}, "medium"},
		{provider.MachineSpec{CPUs: 2, Disk: 21 * gibibyte}, "large"},
		{provider.MachineSpec{CPUs: 5}, "custom"},
		{provider.MachineSpec{CPUs: 4, Size: "small"}, "small"},
		{provider.MachineSpec{CPUs: 33}, ""},
		{provider.MachineSpec{Size: "vast"}, ""},
	} {
		got, err := chooseSize(offerings, c.spec)
		if got.Name != c.want || errors.Is(err, fault.ErrInvalid) != (c.want == "") {
			t.Errorf("%+v: got %q and %v, want %q", c.spec, got.Name, err, c.want)
		}
	}
}

func TestTheMatchingTemplateIsChosen(t *testing.T) {
	var templates []template
	for name, os := range map[string]string{
		"debian-11-genericcloud": "Other Linux (64-bit)",
		"Debian 13":              "Debian GNU/Linux 12 (64-bit)",
		"Debian bookworm":        "Debian GNU/Linux 12 (64-bit)",
		"debian-arm64":           "Debian GNU/Linux 12 (64-bit)",
		"Ubuntu Server 22.04.3":  "Other Linux (64-bit)",
		"noble":                  "Ubuntu 24.04 LTS",
		"el9":                    "Red Hat Enterprise Linux 9.2",
		"Research tools":         "Other Linux (64-bit)",
	} {
		templates = append(templates, template{item: item{Name: name}, OSTypeName: os})
	}
	for _, c := range []struct{ distribution, version, architecture, want string }{
		{"", "", "", "Debian 13"},
		{"debian", "11", "amd64", "debian-11-genericcloud"},
		{"debian", "12.0", "", "Debian bookworm"},
		{"debian", "12", "arm64", "debian-arm64"},
		{"ubuntu", "", "", "noble"},
		{"ubuntu", "22.4", "", "Ubuntu Server 22.04.3"},
		{"rhel", "9", "", "el9"},
		{"debian", "1", "", ""},
		{"ubuntu", "22.10", "", ""},
		{"ubuntu", "", "arm64", ""},
		{"arch", "", "", ""},
	} {
		got, err := chooseImage(templates, provider.MachineSpec{Distribution: c.distribution, Version: c.version, Architecture: c.architecture})
		if got.Name != c.want || errors.Is(err, fault.ErrInvalid) != (c.want == "") {
			t.Errorf("%+v: got %q and %v", c, got.Name, err)
		}
	}
}

func TestAVolumesDeviceFollowsItsMachinesBus(t *testing.T) {
	v := volume{resource: resource{item: item{ID: "01234567-89ab-cdef-0123-456789abcdef"}}, DeviceID: 2}
	for described, want := range map[string]string{
		`{"hypervisor": "KVM"}`: "/dev/disk/by-id/virtio-0123456789abcdef0123",
		`{"hypervisor": "KVM", "details": {"rootDiskController": "scsi"}}`: "/dev/disk/by-id/scsi-0QEMU_QEMU_HARDDISK_0123456789abcdef0123",
		`{"hypervisor": "XenServer"}`:                                      "/dev/xvdc",
	} {
		var m machine
		if err := json.Unmarshal([]byte(described), &m); err != nil || device(m, v) != want {
			t.Errorf("%s: got %s and %v, want %s", described, device(m, v), err, want)
		}
	}
}
