package azure_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/azure"
	"github.com/tutti-tosca/tutti/pkg/provider/azure/azuretest"
	"github.com/tutti-tosca/tutti/pkg/provider/providertest"
)

const gibibyte = 1 << 30

func start(t *testing.T, options providertest.Options) (*azuretest.Cloud, provider.Provider) {
	t.Helper()
	standIn := azuretest.Start(t, options).(*azuretest.Cloud)
	p, err := azure.Kind().Open(standIn.Settings())
	check(t, err)
	return standIn, p
}

func node(name string) provider.Owner { return provider.Owner{UID: "uid", Node: name} }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line of the kind %q with %q", err, kind, words)
	}
}

func TestChoosesSizeImageAndDisk(t *testing.T) {
	standIn, p := start(t, providertest.Options{})
	for want, spec := range map[string]provider.MachineSpec{
		"Standard_B1s debian-12:12-gen2 0":                                 {Disk: 10 * gibibyte},
		"Standard_B2s debian-13:13-gen2 41":                                {CPUs: 2, Distribution: "debian", Version: "13.1", Disk: 40*gibibyte + 1},
		"Standard_B2s RHEL:9-lvm-gen2 0":                                   {NICs: make([]provider.NICSpec, 3), Distribution: "rhel", Disk: 40 * gibibyte},
		"Standard_D8s_v5 offer:sku 0":                                      {Memory: 4*gibibyte + 1, Image: "publisher:offer:sku"},
		"Standard_B2pls_v2 debian-12:12-arm64 0":                           {Size: "standard_b2pls_v2"},
		"Standard_B2pls_v2 0001-com-ubuntu-server-jammy:22_04-lts-arm64 0": {Architecture: "arm64", Distribution: "ubuntu", Version: "22.4"},
	} {
		machine, err := p.EnsureMachine(t.Context(), node(want), spec)
		check(t, err)
		vm := standIn.Machine(machine.ID).Properties
		image, disk := vm.StorageProfile.ImageReference, cmp.Or(vm.StorageProfile.OSDisk.DiskSizeGB, new(int32))
		if got := fmt.Sprintf("%s %s:%s %d", *vm.HardwareProfile.VMSize, *image.Offer, *image.SKU, *disk); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRefusesAMachineBeforeMakingAnything(t *testing.T) {
	standIn, p := start(t, providertest.Options{})
	networks, err := p.Networks(t.Context())
	check(t, err)
	if len(networks) != 2 {
		t.Fatalf("want the two networks of the region, got %+v", networks)
	}
	before := standIn.Objects()
	for words, spec := range map[string]provider.MachineSpec{
		"with 64 CPUs":           {CPUs: 64},
		"no size Standard_B1ls":  {Size: "Standard_B1ls"},
		"image of ubuntu 18.04":  {Distribution: "ubuntu", Version: "18.04"},
		"PUBLISHER:OFFER:SKU":    {Image: "debian"},
		"Azure takes 65535":      {UserData: strings.Repeat("#", 65536)},
		"has no subnet":          {NICs: []provider.NICSpec{{NetworkID: "nowhere"}}},
		"in one virtual network": {NICs: []provider.NICSpec{{NetworkID: networks[0].ID}, {NetworkID: networks[1].ID}}},
	} {
		_, err := p.EnsureMachine(t.Context(), node("machine"), spec)
		expect(t, err, fault.ErrInvalid, words)
	}
	if after := standIn.Objects(); !slices.Equal(after, before) {
		t.Errorf("the cloud holds %q, want %q", after, before)
	}
}

func TestCheckerFindsWhatAzureWouldRefuse(t *testing.T) {
	standIn, p := start(t, providertest.Options{})
	ctx, large := t.Context(), provider.MachineSpec{CPUs: 8}
	on := func(ip string) []provider.NICSpec { return []provider.NICSpec{{IP: netip.MustParseAddr(ip)}} }
	for words, spec := range map[string]provider.MachineSpec{
		"no image publisher:offer:typo:latest": {Image: "publisher:offer:typo"},
		"no image publisher:offer:sku:9.9.9":   {Image: "publisher:offer:sku:9.9.9"},
	} {
		expect(t, p.Checker(nil).Machine(ctx, spec), fault.ErrNotFound, words)
	}
	for words, spec := range map[string]provider.MachineSpec{
		"needs a purchase plan":      {Image: "publisher:offer:paid"},
		"is not for amd64":           {Image: "Debian:debian-12:12-arm64"},
		"at most 4095 GiB":           {Disk: 4096 * gibibyte},
		"at most 2 NICs":             {Size: "Standard_B1s", NICs: make([]provider.NICSpec, 3)},
		"keeps the first four":       {NICs: on("10.100.0.3")},
		"no disk, snapshot or image": {Image: "/subscriptions/s/resourceGroups/g"},
	} {
		expect(t, p.Checker(nil).Machine(ctx, spec), fault.ErrInvalid, words)
	}
	for cidr, words := range map[string]string{"10.100.0.128/25": "overlaps", "10.100.9.0/30": "too small"} {
		expect(t, p.Checker(nil).Network(ctx, provider.NetworkSpec{CIDR: netip.MustParsePrefix(cidr)}), fault.ErrInvalid, words)
	}
	expect(t, p.Checker(nil).Volume(ctx, provider.VolumeSpec{Size: 32768 * gibibyte}), fault.ErrInvalid, "at most 32767 GiB")

	// The family's quota has room for one of these.
	_, err := p.EnsureMachine(ctx, node("old"), large)
	check(t, err)
	expect(t, p.Checker(nil).Machine(ctx, large), fault.ErrRefused, "needs 8 of Azure's quota of standard_d8s_v5family in westeurope, which leaves 2")
	check(t, p.Checker([]provider.Owner{node("old")}).Machine(ctx, large))
	before := standIn.Objects()
	_, err = p.EnsureMachine(ctx, node("new"), large)
	expect(t, err, fault.ErrRefused, "quota")
	check(t, p.DeleteMachine(ctx, node("new")))
	if after := standIn.Objects(); !slices.Equal(after, before) {
		t.Errorf("the cloud holds %q, want %q", after, before)
	}
}

func TestAVolumeIsAtLeastAsLargeAsItsSnapshot(t *testing.T) {
	standIn, p := start(t, providertest.Options{})
	_, err := p.EnsureVolume(t.Context(), node("data"), provider.VolumeSpec{Size: gibibyte, SnapshotID: standIn.Snapshot()})
	check(t, err)
}

func TestMachineThatFailedLateIsTriedAgain(t *testing.T) {
	booted := make(chan string, 2)
	standIn, p := start(t, providertest.Options{Booted: func(_, userData string) { booted <- userData }})
	spec := provider.MachineSpec{UserData: "#!/bin/sh\necho é\n"}
	standIn.SetAllocationFails(true)
	for range 2 {
		_, err := p.EnsureMachine(t.Context(), node("machine"), spec)
		expect(t, err, fault.ErrRefused, "sufficient capacity for the requested VM size in this region. (AllocationFailed)")
	}
	standIn.SetAllocationFails(false)
	machine, err := p.EnsureMachine(t.Context(), node("machine"), spec)
	check(t, err)
	if state := *standIn.Machine(machine.ID).Properties.ProvisioningState; state != "Succeeded" || len(booted) != 1 || <-booted != spec.UserData {
		t.Errorf("the machine is %s, or was not made once with its user data", state)
	}
}

func TestLeavesAnUntaggedObjectOfItsName(t *testing.T) {
	standIn, p := start(t, providertest.Options{})
	volume, err := p.EnsureVolume(t.Context(), node("data"), provider.VolumeSpec{})
	check(t, err)
	standIn.UntagVolume(volume.ID)
	_, err = p.EnsureVolume(t.Context(), node("data"), provider.VolumeSpec{})
	expect(t, err, fault.ErrExists, "lacks this deployment's tags")
	check(t, p.DeleteVolume(t.Context(), node("data")))
	if !slices.Contains(standIn.Objects(), "volume "+path.Base(volume.ID)) {
		t.Error("the volume was deleted")
	}
}

func TestVolumesGetTheirOwnLUNs(t *testing.T) {
	_, p := start(t, providertest.Options{})
	_, err := p.EnsureMachine(t.Context(), node("machine"), provider.MachineSpec{})
	check(t, err)
	devices := make([]string, 3)
	var attaching sync.WaitGroup
	for i := range devices {
		volume, err := p.EnsureVolume(t.Context(), node(strconv.Itoa(i)), provider.VolumeSpec{})
		check(t, err)
		attaching.Go(func() {
			if devices[i], err = p.Attach(t.Context(), provider.Attachment{Machine: node("machine"), VolumeID: volume.ID}); err != nil {
				t.Error(err)
			}
		})
	}
	attaching.Wait()
	slices.Sort(devices)
	if want := []string{"/dev/disk/azure/scsi1/lun0", "/dev/disk/azure/scsi1/lun1", "/dev/disk/azure/scsi1/lun2"}; !slices.Equal(devices, want) {
		t.Errorf("got %q, want %q", devices, want)
	}
}

func TestTwoAddressesLeadToOneNIC(t *testing.T) {
	standIn, p := start(t, providertest.Options{})
	ctx := t.Context()
	expectOpen := func(want ...string) {
		t.Helper()
		if got := standIn.Open(); !slices.Equal(got, want) {
			t.Errorf("what is open is %q, want %q", got, want)
		}
	}
	forward := func(name, address string, public, private uint16) error {
		_, err := p.EnsureForward(ctx, node(name), provider.ForwardSpec{
			Address: node(address), Machine: node("machine"), Protocol: "tcp", PublicPort: public, PrivatePort: private,
		})
		return err
	}
	_, err := p.EnsureMachine(ctx, node("machine"), provider.MachineSpec{})
	check(t, err)
	for i, name := range []string{"a", "b"} {
		_, err := p.EnsureAddress(ctx, node(name), provider.AddressSpec{})
		check(t, err)
		check(t, forward(name, name, 80, 8000+uint16(i)))
	}
	check(t, p.EnsureRule(ctx, node("rule"), provider.RuleSpec{Address: node("b"), Protocol: "tcp", From: 80, To: 80, Sources: []netip.Prefix{
		netip.MustParsePrefix("203.0.113.7/32"), netip.MustParsePrefix("203.0.113.0/24"),
	}}))
	const open = "tcp 80 -> 8001 from 203.0.113.0/24"
	expectOpen(open)

	// This one has no rule, but would pass the NIC's filter by that of the other.
	expect(t, forward("side", "a", 81, 8001), fault.ErrInvalid, "TCP port 8001 of the machine machine is forwarded already")
	expectOpen(open)

	check(t, p.DeleteForward(ctx, node("side")))
	check(t, p.DeleteForward(ctx, node("a")))
	check(t, p.DeleteAddress(ctx, node("a")))
	expectOpen(open)
}

func TestErrorsHaveAzuresWords(t *testing.T) {
	standIn, p := start(t, providertest.Options{})
	standIn.SetQuota(0)
	_, err := p.EnsureMachine(t.Context(), node("machine"), provider.MachineSpec{})
	expect(t, err, fault.ErrRefused, "exceeding approved Total Regional Cores quota")

	for _, test := range []struct {
		setting, value, words string
		kind                  error
	}{
		{"client_secret", "wrong", "AADSTS7000215: Invalid client secret", fault.ErrUnauthenticated},
		{"resource_group", "typo", "Resource group 'typo' could not be found", fault.ErrInvalid},
		{"network", "main/typo", "has no network main/typo", fault.ErrInvalid},
		{"network", "main", "VIRTUAL_NETWORK/SUBNET", fault.ErrInvalid},
		{"endpoint", "http://127.0.0.1", "endpoint must be an https URL", fault.ErrInvalid},
		{"ca_certificate", "text", "no PEM certificate", fault.ErrInvalid},
	} {
		settings := standIn.Settings()
		settings[test.setting] = test.value
		p, err := azure.Kind().Open(settings)
		if err == nil {
			_, err = p.Networks(t.Context())
		}
		expect(t, err, test.kind, test.words)
	}
}
