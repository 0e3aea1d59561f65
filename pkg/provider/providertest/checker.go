package providertest

import (
	"cmp"
	"errors"
	"net/netip"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// checkChecker asks about changes to a site that stands.
func checkChecker(a *trial) {
	s, ctx := a.newSite(), a.t.Context()
	s.build("front", "volume", "machine")
	before, old := a.objects(), []provider.Owner{s.owner("machine")}
	with := func(nics ...provider.NICSpec) provider.MachineSpec {
		spec := a.subject.Machine
		spec.NICs = nics
		return spec
	}
	same, planned := provider.NICSpec{NetworkID: s.Front.ID, IP: s.Machine.NICs[0].IP}, provider.NICSpec{NetworkID: provider.Planned}

	checker := a.provider.Checker(append(old, s.owner("front")))
	a.must("checking what stands", errors.Join(
		checker.Network(ctx, provider.NetworkSpec{CIDR: s.Front.CIDR}), checker.Machine(ctx, with(same, planned)),
		checker.Volume(ctx, provider.VolumeSpec{Size: 1 << 30}), checker.ExistingVolume(ctx, s.Volume.ID),
		checker.Address(ctx, provider.AddressSpec{NetworkID: s.Front.ID}), checker.Address(ctx, provider.AddressSpec{NetworkID: provider.Planned}),
		checker.Rule(provider.RuleSpec{Sources: []netip.Prefix{netip.MustParsePrefix(office)}})))

	stranger, absent := netip.MustParseAddr("192.0.2.9"), with(same)
	absent.Image = cmp.Or(a.subject.AbsentImage, "tutti:absent:image")
	for what, err := range map[string]error{
		"an image that does not exist":        a.provider.Checker(old).Machine(ctx, absent),
		"a network that does not exist":       a.provider.Checker(old).Machine(ctx, with(provider.NICSpec{NetworkID: "absent"})),
		"an address outside its network":      a.provider.Checker(old).Machine(ctx, with(provider.NICSpec{NetworkID: s.Front.ID, IP: stranger})),
		"the address of a machine that stays": a.provider.Checker(nil).Machine(ctx, with(same)),
		"a gateway outside its network":       a.provider.Checker(nil).Network(ctx, provider.NetworkSpec{CIDR: netip.MustParsePrefix("10.213.77.0/24"), Gateway: stranger}),
		"a snapshot that does not exist":      a.provider.Checker(nil).Volume(ctx, provider.VolumeSpec{SnapshotID: "absent"}),
		"a volume that does not exist":        a.provider.Checker(nil).ExistingVolume(ctx, s.Volume.ID+"0"),
	} {
		if !errors.Is(err, fault.ErrInvalid) && !errors.Is(err, fault.ErrNotFound) && !errors.Is(err, fault.ErrRefused) {
			a.t.Errorf("checking %s gave %v", what, err)
		}
	}
	a.expectObjects("after checking", before)
}
