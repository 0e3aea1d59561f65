package providertest

import (
	"errors"
	"net/netip"
	"reflect"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// checkRepeats makes each object twice, and removes it twice.
func checkRepeats(a *trial) {
	s := a.newSite()
	var before [][]string
	for _, step := range s.steps() {
		before = append(before, a.objects())
		s.do(step)
		first, objects := s.made, a.objects()
		a.reopen()
		s.do(step)
		if !reflect.DeepEqual(s.made, first) {
			a.t.Errorf("making %s again gave\n%+v, and at first\n%+v", step.name, s.made, first)
		}
		a.expectObjects("after making "+step.name+" again", objects)
	}
	if s.Address.ID == "" || !s.Address.IP.IsValid() || s.Forward.Endpoint.Addr() != s.Address.IP || s.Forward.Endpoint.Port() == 0 {
		a.t.Errorf("the address is %+v, and its forwarding %+v", s.Address, s.Forward)
	}
	for i, step := range slices.Backward(s.steps()) {
		for range 2 {
			a.reopen()
			s.undo(step)
			a.expectObjects("after removing "+step.name, before[i])
		}
	}
}

func checkMachine(a *trial) {
	s, ctx := a.newSite(), a.t.Context()
	s.expectNoMachine("machine")
	s.build("front")
	cidr, ip := netip.MustParsePrefix("10.213.77.0/24"), netip.MustParseAddr("10.213.77.40")
	back, err := a.provider.EnsureNetwork(ctx, s.owner("back"), provider.NetworkSpec{CIDR: cidr})
	a.must("EnsureNetwork", err)
	if back.CIDR != cidr {
		a.t.Errorf("a network of %s has %s", cidr, back.CIDR)
	}
	offered, err := a.provider.Networks(ctx)
	a.must("Networks", err)
	if slices.ContainsFunc(offered, func(n provider.Network) bool { return n.ID == back.ID || n.ID == s.Front.ID }) {
		a.t.Errorf("a deployment's own network is offered to others: %+v", offered)
	}

	// The younger network comes first.
	networks, spec := []provider.Network{back, s.Front}, a.subject.Machine
	spec.NICs = []provider.NICSpec{{NetworkID: back.ID, IP: ip}, {NetworkID: s.Front.ID}}
	machine, err := a.provider.EnsureMachine(ctx, s.owner("machine"), spec)
	a.must("EnsureMachine", err)
	if machine.ID == "" || !machine.Running || len(machine.NICs) != 2 || machine.NICs[0].IP != ip {
		a.t.Fatalf("want a running machine with two NICs, the first at %s, got %+v", ip, machine)
	}
	for i, nic := range machine.NICs {
		if nic.ID == "" || nic.MAC == "" || nic.Network.ID != networks[i].ID || !networks[i].CIDR.Contains(nic.IP) {
			a.t.Errorf("NIC %d is %+v, want it on %+v", i, nic, networks[i])
		}
	}
	a.expectOpen("with a new machine")

	a.reopen()
	if found := s.find("machine"); !reflect.DeepEqual(found, machine) {
		a.t.Errorf("found\n%+v, made\n%+v", found, machine)
	}
	for _, running := range []bool{false, false, true, true} {
		a.must("SetRunning", a.provider.SetRunning(ctx, s.owner("machine"), running))
		if found := s.find("machine"); found.Running != running || found.ID != machine.ID {
			a.t.Errorf("after SetRunning(%t), found %+v", running, found)
		}
	}
	s.undo(s.machine("machine"))
	s.expectNoMachine("machine")
}

func (a *trial) defaultNetwork() provider.Network {
	a.t.Helper()
	networks, err := a.provider.Networks(a.t.Context())
	a.must("Networks", err)
	networks = slices.DeleteFunc(networks, func(n provider.Network) bool { return !n.Default })
	if len(networks) == 0 && a.cloud == nil {
		a.t.Skip("the account has no default network")
	}
	if len(networks) != 1 {
		a.t.Fatalf("the default networks are %+v, want one", networks)
	}
	return networks[0]
}

func checkDefaultNetwork(a *trial) {
	s, network := a.newSite(), a.defaultNetwork()
	s.build("machine", "address", "forward", "rule")
	if nics := s.Machine.NICs; len(nics) != 1 || nics[0].Network.ID != network.ID {
		a.t.Errorf("the NICs are %+v, want one on %+v", nics, network)
	}
	a.expectOpen("on the default network", opening(s.port, 80, office))
}

// checkAddressesLast has a machine start while another is stopped, and so could take its address.
func checkAddressesLast(a *trial) {
	s, ctx, spec := a.newSite(), a.t.Context(), a.subject.Machine
	spec.NICs = []provider.NICSpec{{NetworkID: a.defaultNetwork().ID}}
	s.extra(s.machine("second"))
	first, err := a.provider.EnsureMachine(ctx, s.owner("machine"), spec)
	a.must("EnsureMachine", err)
	a.must("SetRunning", a.provider.SetRunning(ctx, s.owner("machine"), false))
	_, err = a.provider.EnsureMachine(ctx, s.owner("second"), spec)
	a.must("EnsureMachine", err)
	a.must("SetRunning", a.provider.SetRunning(ctx, s.owner("machine"), true))
	if was, is := first.NICs[0].IP, s.find("machine").NICs[0].IP; is != was {
		a.t.Errorf("the machine had %s, and after a stop has %s", was, is)
	}
}

// checkVolume never asks for the volume again: where an id comes from a name, a new one would pass for the old.
func checkVolume(a *trial) {
	s := a.newSite()
	s.build("front", "volume")
	before := a.objects()
	s.build("machine", "attachment")
	if s.Volume.ID == "" || s.Device == "" {
		a.t.Errorf("the volume %q is attached at %q", s.Volume.ID, s.Device)
	}
	s.undo(s.machine("machine"))
	a.expectObjects("after deleting a machine that has a volume", before)
	s.undo(s.attachment("machine"))
	s.do(s.extra(s.machine("next")))
	s.do(s.extra(s.attachment("next")))
	if s.Device == "" {
		a.t.Error("the next machine has no path to the volume")
	}
}

func (s *site) find(node string) provider.Machine {
	s.t.Helper()
	machine, err := s.provider.FindMachine(s.t.Context(), s.owner(node))
	s.must("FindMachine", err)
	return machine
}

func (s *site) expectNoMachine(node string) {
	s.t.Helper()
	if machine, err := s.provider.FindMachine(s.t.Context(), s.owner(node)); !errors.Is(err, fault.ErrNotFound) {
		s.t.Errorf("FindMachine gave %+v and %v, want ErrNotFound", machine, err)
	}
}
