package cloudstack

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack/cloudstacktest"
	"github.com/tutti-tosca/tutti/pkg/provider/providertest"
)

func node(name string) provider.Owner { return provider.Owner{UID: "uid", Node: name} }

// fixture is an account in a stand-in of its own.
type fixture struct {
	*account
	t     *testing.T
	cloud *cloudstacktest.Cloud
	// defaultID is the default network's.
	defaultID string
	called    atomic.Pointer[func(string)]
}

func start(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{t: t}
	f.cloud = cloudstacktest.New(t, providertest.Options{Called: func(call string, _ bool) {
		if called := f.called.Load(); called != nil {
			(*called)(call)
		}
	}})
	p, err := hurried().Open(f.cloud.Settings())
	f.must(err)
	f.account, _ = p.(*account)
	networks, err := f.Networks(t.Context())
	f.must(err)
	f.defaultID = networks[0].ID
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) refused(err, kind error, words string) {
	f.t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		f.t.Fatalf("got %v, want %v that says %q", err, kind, words)
	}
}

// until returns a context that ends once a call has taken effect.
func (f *fixture) until(last string) context.Context {
	ctx, cancel := context.WithCancel(f.t.Context())
	f.t.Cleanup(cancel)
	f.called.Store(new(func(call string) {
		if call == last {
			cancel()
		}
	}))
	return ctx
}

func (f *fixture) machine() provider.Machine {
	f.t.Helper()
	m, err := f.EnsureMachine(f.t.Context(), node("vm"), provider.MachineSpec{})
	f.must(err)
	return m
}

func (f *fixture) holding(prefix string) []string {
	return slices.DeleteFunc(f.cloud.Objects(), func(o string) bool { return !strings.HasPrefix(o, prefix) })
}

func TestAnAddressThatAnotherAcquiresAfterACrashIsLeftAlone(t *testing.T) {
	for _, crash := range []string{"createTags", "associateIpAddress"} {
		t.Run(crash, func(t *testing.T) {
			f := start(t)
			want := f.holding("address")
			_, err := f.EnsureAddress(f.until(crash), node("ip"), provider.AddressSpec{})
			f.refused(err, context.Canceled, "")
			var theirs struct{ IPAddress address }
			f.must(f.run(t.Context(), "associateIpAddress", params{"networkid": f.defaultID}, &theirs))
			want = append(want, "address "+theirs.IPAddress.IPAddress.String())

			ours, err := f.EnsureAddress(t.Context(), node("ip"), provider.AddressSpec{})
			f.must(err)
			f.must(f.DeleteAddress(t.Context(), node("ip")))
			if got := f.holding("address"); ours.ID == theirs.IPAddress.ID || !slices.Equal(got, want) {
				t.Errorf("took %s and left %q, want %q left", ours.IP, got, want)
			}
			if notes, err := f.listTags(t.Context(), params{}); err != nil || len(notes) > 0 {
				t.Errorf("left the tags %v, and %v", notes, err)
			}
		})
	}
}

func TestAnAddressWhoseJobIsForgottenIsLeftToAPerson(t *testing.T) {
	const days = 48 * time.Hour
	f := start(t)
	ctx, job := t.Context(), newJobID()
	f.cloud.Age(days)
	before := f.holding("address")
	f.must(f.writeNote(ctx, addressNote(node("ip")), f.defaultID, job+" "+time.Now().Add(-days).Format(timeLayout)))
	var lost struct{ IPAddress address }
	f.must(f.run(ctx, "associateIpAddress", params{"networkid": f.defaultID, "customjobid": job}, &lost))
	f.cloud.Age(days)

	_, err := f.EnsureAddress(ctx, node("ip"), provider.AddressSpec{})
	f.refused(err, fault.ErrRefused, "may have acquired "+lost.IPAddress.IPAddress.String())
	f.refused(f.DeleteAddress(ctx, node("ip")), fault.ErrRefused, "tutti-owner="+mark(node("ip")))
	f.must(f.createTags(ctx, addressType, lost.IPAddress.ID, ownerTag, map[string]string{ownerTag: mark(node("ip"))}))
	f.must(f.DeleteAddress(ctx, node("ip")))
	if got := f.holding("address"); !slices.Equal(got, before) {
		t.Errorf("left %q, want %q", got, before)
	}
}

func TestARuleMadeByHandIsNotTaken(t *testing.T) {
	f := start(t)
	ip, err := f.EnsureAddress(t.Context(), node("ip"), provider.AddressSpec{})
	f.must(err)
	f.must(f.run(t.Context(), "createFirewallRule",
		params{"ipaddressid": ip.ID, "protocol": "tcp", "startport": "80", "endport": "80", "cidrlist": "192.0.2.0/24"}, nil))
	spec := provider.RuleSpec{Address: node("ip"), Protocol: "tcp", From: 80, Sources: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}}
	for _, spec.To = range []uint16{80, 90} {
		f.refused(f.EnsureRule(t.Context(), node("web"), spec), fault.ErrRefused, "conflicts with")
		f.must(f.DeleteRule(t.Context(), node("web")))
	}
	spec.Sources = nil
	f.refused(f.EnsureRule(t.Context(), node("web"), spec), fault.ErrInvalid, "at least one source")
	if got := f.holding("rule"); !slices.Equal(got, []string{"rule tcp 80-80"}) {
		t.Errorf("the rules are %q", got)
	}
}

func TestAMachineThatCannotBeExpungedIsReplacedWithItsVolume(t *testing.T) {
	f := start(t)
	f.cloud.ForbidExpunge()
	v, err := f.EnsureVolume(t.Context(), node("data"), provider.VolumeSpec{Size: gibibyte})
	f.must(err)
	seen := map[string]bool{}
	for range 3 {
		seen[f.machine().ID] = true
		path, err := f.Attach(t.Context(), provider.Attachment{Machine: node("vm"), VolumeID: v.ID})
		f.must(err)
		if want := "/dev/disk/by-id/virtio-" + strings.ReplaceAll(v.ID, "-", "")[:20]; path != want {
			t.Errorf("attached at %s, want %s", path, want)
		}
		f.must(f.DeleteMachine(t.Context(), node("vm")))
	}
	if len(seen) != 3 {
		t.Errorf("the machines were %v, want three", seen)
	}
}

func TestAMachineCanLeaveItsNetworkBeforeItBoots(t *testing.T) {
	f := start(t)
	var atBoot atomic.Pointer[[]string]
	f.called.Store(new(func(call string) {
		if call == "startVirtualMachine" {
			atBoot.Store(new(f.holding("egress")))
		}
	}))
	m := f.machine()
	if got, want := *atBoot.Load(), []string{"egress all from " + m.NICs[0].IP.String() + "/32"}; !slices.Equal(got, want) {
		t.Errorf("it booted with %q, want %q", got, want)
	}
}

func TestANetworksOwnEgressRulesStand(t *testing.T) {
	f := start(t)
	f.must(f.run(t.Context(), "createEgressFirewallRule", params{"networkid": f.defaultID, "protocol": "tcp"}, nil))
	f.machine()
	if got := f.holding("egress"); !slices.Equal(got, []string{"egress tcp from 10.1.1.0/24"}) {
		t.Errorf("the egress rules are %q", got)
	}
}

func TestAFullZoneFailsWithTheCauseAndCanBeTriedAgain(t *testing.T) {
	f := start(t)
	f.cloud.SetFull(true)
	_, err := f.EnsureMachine(t.Context(), node("vm"), provider.MachineSpec{})
	f.refused(err, fault.ErrRefused, "Unable to create a deployment")
	f.cloud.SetFull(false)
	if m := f.machine(); !m.Running || len(f.holding("machine")) != 1 {
		t.Errorf("got %+v among %q", m, f.holding("machine"))
	}
}

func TestTheCloudsRefusalsAreInItsWords(t *testing.T) {
	f := start(t)
	_, err := f.EnsureMachine(t.Context(), node("vm"), provider.MachineSpec{UserData: strings.Repeat("#", 24577)})
	f.refused(err, fault.ErrInvalid, "User data is too long")
	n, err := f.EnsureNetwork(t.Context(), node("net"), provider.NetworkSpec{})
	f.must(err)
	_, err = f.EnsureMachine(t.Context(), node("vm"), provider.MachineSpec{NICs: []provider.NICSpec{{NetworkID: n.ID}}})
	f.must(err)
	if err := f.DeleteNetwork(t.Context(), node("net")); !says(err, "not all user vms are expunged") {
		t.Errorf("deleting a network in use gave %v", err)
	}
}

func TestSizeAndImageAreFoundOnLaterPagesAndNoStrangersImageIsUsed(t *testing.T) {
	f := start(t)
	_, err := f.EnsureMachine(t.Context(), node("vm"), provider.MachineSpec{CPUs: 2, Distribution: "debian"})
	f.must(err)
	type choice struct{ ServiceOfferingName, TemplateName string }
	got, err := list[choice](t.Context(), f.client, "listVirtualMachines", "virtualmachine", params{})
	f.must(err)
	if !slices.Equal(got, []choice{{"Medium", "Debian 13"}}) {
		t.Errorf("got %+v", got)
	}
}

func TestASourceNATAddressIsLeftToItsNetworkWithNothingOpen(t *testing.T) {
	f := start(t)
	ctx, before := t.Context(), f.cloud.Objects()
	n, err := f.EnsureNetwork(ctx, node("net"), provider.NetworkSpec{})
	f.must(err)
	_, err = f.EnsureAddress(ctx, node("ip"), provider.AddressSpec{NetworkID: n.ID})
	f.must(err)
	_, err = f.EnsureMachine(ctx, node("vm"), provider.MachineSpec{NICs: []provider.NICSpec{{NetworkID: n.ID}}})
	f.must(err)
	_, err = f.EnsureForward(ctx, node("web"), provider.ForwardSpec{Address: node("ip"), Machine: node("vm"), Protocol: "tcp", PublicPort: 80, PrivatePort: 80})
	f.must(err)
	f.must(f.EnsureRule(ctx, node("all"),
		provider.RuleSpec{Address: node("ip"), Protocol: "tcp", From: 80, To: 80, Sources: []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0")}}))
	f.must(f.DeleteAddress(ctx, node("ip")))
	if open := f.cloud.Open(); len(open) > 0 {
		t.Errorf("still open: %q", open)
	}
	f.must(f.DeleteMachine(ctx, node("vm")))
	f.must(f.DeleteNetwork(ctx, node("net")))
	if got := f.cloud.Objects(); !slices.Equal(got, before) {
		t.Errorf("left %q, want %q", got, before)
	}
}

func TestAVolumeFromASnapshotGrowsPastItsOffering(t *testing.T) {
	f := start(t)
	spec := provider.VolumeSpec{SnapshotID: f.cloud.Snapshot(), Size: 7 * gibibyte}
	f.must(f.Checker(nil).Volume(t.Context(), spec))
	made, err := f.EnsureVolume(t.Context(), node("data"), spec)
	f.must(err)
	if v, err := f.settledVolume(t.Context(), made.ID); err != nil || v.Size != spec.Size {
		t.Errorf("got %+v and %v, want %d bytes", v, err, spec.Size)
	}
}

func TestAChangeIsCheckedAgainstWhatItsQuotaWillLeave(t *testing.T) {
	f := start(t)
	ctx, large := t.Context(), provider.MachineSpec{Size: "Extra large"}
	for _, name := range []string{"a", "b"} {
		_, err := f.EnsureMachine(ctx, node(name), large)
		f.must(err)
	}
	_, err := f.EnsureVolume(ctx, node("data"), provider.VolumeSpec{Size: 150 * gibibyte})
	f.must(err)
	_, err = f.EnsureMachine(ctx, node("c"), large)
	f.refused(err, fault.ErrRefused, "'memory'")

	checker := f.Checker([]provider.Owner{node("a"), node("data")})
	f.must(checker.Machine(ctx, large))
	f.must(checker.Volume(ctx, provider.VolumeSpec{Size: 179 * gibibyte}))
	f.refused(checker.Volume(ctx, provider.VolumeSpec{}), fault.ErrRefused, "it needs 1 GiB of storage, and CloudStack's quota leaves 0")
	f.refused(f.Checker(nil).Machine(ctx, large), fault.ErrRefused, "it needs 16384 MiB of memory, and CloudStack's quota leaves 8192")
}
