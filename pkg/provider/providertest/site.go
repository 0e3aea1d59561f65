package providertest

import (
	"context"
	"net/netip"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/provider"
)

// office is a range that is kept for documentation, so a rule for it admits nobody.
const office = "203.0.113.0/24"

// site is a deployment with an object of every kind.
type site struct {
	*trial
	owner func(node string) provider.Owner
	// port is public, and leads to port 80 of the machine.
	port uint16
	made
}

// made is what the provider has said of a site's objects.
type made struct {
	Front, Back provider.Network
	Machine     provider.Machine
	Volume      provider.Volume
	Device      string
	Address     provider.Address
	Forward     provider.Forward
}

// step makes one object, and removes it.
type step struct {
	name     string
	do, undo func(context.Context) error
}

// newSite creates nothing yet, but removes at the end whatever its steps have made.
func (a *trial) newSite() *site {
	s := &site{trial: a, owner: a.deployment(), port: 18080 + uint16(len(a.uids))}
	for _, step := range s.steps() {
		a.atEnd(step.name, step.undo)
	}
	return s
}

// steps are in an order in which they can be done.
func (s *site) steps() []step {
	return []step{
		s.network("front", &s.Front),
		s.network("back", &s.Back),
		s.volume("volume"),
		s.machine("machine"),
		s.attachment("machine"),
		{"address", func(ctx context.Context) (err error) {
			s.Address, err = s.provider.EnsureAddress(ctx, s.owner("address"), provider.AddressSpec{NetworkID: s.Front.ID})
			return err
		}, func(ctx context.Context) error { return s.provider.DeleteAddress(ctx, s.owner("address")) }},
		s.forward("forward", "tcp", s.port, 80, &s.Forward),
		s.rule("rule", "tcp", s.port, s.port, office),
	}
}

func (s *site) network(node string, into *provider.Network) step {
	return step{node, func(ctx context.Context) (err error) {
		*into, err = s.provider.EnsureNetwork(ctx, s.owner(node), provider.NetworkSpec{})
		return err
	}, func(ctx context.Context) error { return s.provider.DeleteNetwork(ctx, s.owner(node)) }}
}

// machine has a NIC on each of the site's networks that has been made, and is told of its volume.
func (s *site) machine(node string) step {
	return step{node, func(ctx context.Context) (err error) {
		spec := s.subject.Machine
		for _, network := range []provider.Network{s.Front, s.Back} {
			if network.ID != "" {
				spec.NICs = append(spec.NICs, provider.NICSpec{NetworkID: network.ID})
			}
		}
		if s.Volume.ID != "" {
			spec.Volumes = []provider.Mount{{VolumeID: s.Volume.ID}}
		}
		s.Machine, err = s.provider.EnsureMachine(ctx, s.owner(node), spec)
		return err
	}, func(ctx context.Context) error { return s.provider.DeleteMachine(ctx, s.owner(node)) }}
}

func (s *site) volume(node string) step {
	return step{node, func(ctx context.Context) (err error) {
		s.Volume, err = s.provider.EnsureVolume(ctx, s.owner(node), provider.VolumeSpec{Size: 1 << 30})
		return err
	}, func(ctx context.Context) error { return s.provider.DeleteVolume(ctx, s.owner(node)) }}
}

func (s *site) attachment(machine string) step {
	return step{"attachment", func(ctx context.Context) (err error) {
		s.Device, err = s.provider.Attach(ctx, provider.Attachment{Machine: s.owner(machine), VolumeID: s.Volume.ID})
		return err
	}, func(ctx context.Context) error {
		if s.Volume.ID == "" {
			return nil
		}
		return s.provider.Detach(ctx, provider.Attachment{Machine: s.owner(machine), VolumeID: s.Volume.ID})
	}}
}

func (s *site) forward(node string, protocol provider.Protocol, public, private uint16, into *provider.Forward) step {
	return step{node, func(ctx context.Context) (err error) {
		*into, err = s.provider.EnsureForward(ctx, s.owner(node), provider.ForwardSpec{
			Address: s.owner("address"), Machine: s.owner("machine"), Protocol: protocol, PublicPort: public, PrivatePort: private,
		})
		return err
	}, func(ctx context.Context) error { return s.provider.DeleteForward(ctx, s.owner(node)) }}
}

func (s *site) rule(node string, protocol provider.Protocol, from, to uint16, source string) step {
	return step{node, func(ctx context.Context) error {
		return s.provider.EnsureRule(ctx, s.owner(node), provider.RuleSpec{
			Address: s.owner("address"), Protocol: protocol, From: from, To: to, Sources: []netip.Prefix{netip.MustParsePrefix(source)},
		})
	}, func(ctx context.Context) error { return s.provider.DeleteRule(ctx, s.owner(node)) }}
}

// build does the site's steps that have these names, or with none all.
func (s *site) build(names ...string) {
	s.t.Helper()
	for _, step := range s.steps() {
		if len(names) == 0 || slices.Contains(names, step.name) {
			s.do(step)
		}
	}
}

// extra has a step that is not among the site's own undone at the end.
func (s *site) extra(step step) step {
	s.atEnd(step.name, step.undo)
	return step
}

func (s *site) do(step step) {
	s.t.Helper()
	s.must("making "+step.name, step.do(s.t.Context()))
}

func (s *site) undo(step step) {
	s.t.Helper()
	s.must("removing "+step.name, step.undo(s.t.Context()))
}
