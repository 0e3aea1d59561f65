package cloud_test

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/tutti-tosca/tutti/pkg/cloud"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// memory is a provider, and its machines' agents. It writes down each call that would change a cloud.
type memory struct {
	provider.Provider
	calls    []string
	machines map[provider.Owner]provider.Machine
	// refusal is what EnsureMachine fails with.
	refusal error
}

func (m *memory) note(format string, arguments ...any) error {
	m.calls = append(m.calls, fmt.Sprintf(format, arguments...))
	return nil
}

func (*memory) Networks(context.Context) ([]provider.Network, error) {
	return []provider.Network{
		{ID: "twin-1", Name: "twin"},
		{ID: "twin-2", Name: "twin"},
		{ID: "main-id", Name: "main", Default: true, CIDR: netip.MustParsePrefix("10.0.0.0/24"), Gateway: netip.MustParseAddr("10.0.0.1")},
	}, nil
}

func (m *memory) EnsureNetwork(_ context.Context, o provider.Owner, spec provider.NetworkSpec) (provider.Network, error) {
	return provider.Network{ID: o.Node + "-id", Name: spec.Name, CIDR: spec.CIDR}, m.note("EnsureNetwork %s %+v", o.Node, spec)
}

func (m *memory) EnsureMachine(_ context.Context, o provider.Owner, spec provider.MachineSpec) (provider.Machine, error) {
	if m.refusal != nil {
		return provider.Machine{}, m.refusal
	}
	machine, nics := provider.Machine{ID: o.Node + "-id"}, spec.NICs
	if len(nics) == 0 {
		nics = []provider.NICSpec{{NetworkID: "main-id"}}
	}
	for i, nic := range nics {
		if !nic.IP.IsValid() {
			nic.IP = netip.AddrFrom4([4]byte{10, byte(i), 0, 2})
		}
		machine.NICs = append(machine.NICs, provider.NIC{ID: fmt.Sprint("nic-", i), IP: nic.IP, Network: provider.Network{ID: nic.NetworkID}})
	}
	m.machines[o] = machine
	return machine, m.note("EnsureMachine %+v %+v", o, spec)
}

func (m *memory) FindMachine(_ context.Context, o provider.Owner) (provider.Machine, error) {
	if machine, ok := m.machines[o]; ok {
		return machine, nil
	}
	return provider.Machine{}, fault.ErrNotFound
}

func (m *memory) EnsureVolume(_ context.Context, o provider.Owner, spec provider.VolumeSpec) (provider.Volume, error) {
	return provider.Volume{ID: o.Node + "-id"}, m.note("EnsureVolume %s %+v", o.Node, spec)
}

func (m *memory) Attach(_ context.Context, a provider.Attachment) (string, error) {
	return "/dev/vdb", m.note("Attach %s %s", a.Machine.Node, a.VolumeID)
}

func (m *memory) Detach(_ context.Context, a provider.Attachment) error {
	return m.note("Detach %s %s", a.Machine.Node, a.VolumeID)
}

func (m *memory) EnsureAddress(_ context.Context, o provider.Owner, spec provider.AddressSpec) (provider.Address, error) {
	return provider.Address{ID: o.Node + "-id", IP: netip.MustParseAddr("192.0.2.1")}, m.note("EnsureAddress %s %+v", o.Node, spec)
}

func (m *memory) EnsureForward(_ context.Context, o provider.Owner, s provider.ForwardSpec) (provider.Forward, error) {
	return provider.Forward{Endpoint: netip.MustParseAddrPort("192.0.2.1:40080")},
		m.note("EnsureForward %s %s %s:%d to %s:%d", o.Node, s.Protocol, s.Address.Node, s.PublicPort, s.Machine.Node, s.PrivatePort)
}

func (m *memory) EnsureRule(_ context.Context, o provider.Owner, s provider.RuleSpec) error {
	return m.note("EnsureRule %s %s %s:%d-%d from %v", o.Node, s.Protocol, s.Address.Node, s.From, s.To, s.Sources)
}

func (m *memory) DeleteNetwork(_ context.Context, o provider.Owner) error {
	return m.note("DeleteNetwork %s", o.Node)
}

func (m *memory) DeleteMachine(_ context.Context, o provider.Owner) error {
	delete(m.machines, o)
	return m.note("DeleteMachine %s", o.Node)
}

func (m *memory) DeleteVolume(_ context.Context, o provider.Owner) error {
	return m.note("DeleteVolume %s", o.Node)
}

func (m *memory) DeleteAddress(_ context.Context, o provider.Owner) error {
	return m.note("DeleteAddress %s", o.Node)
}

func (m *memory) DeleteForward(_ context.Context, o provider.Owner) error {
	return m.note("DeleteForward %s", o.Node)
}

func (m *memory) DeleteRule(_ context.Context, o provider.Owner) error {
	return m.note("DeleteRule %s", o.Node)
}

func (m *memory) Prepare(_ context.Context, machine cloud.Machine, spec *provider.MachineSpec) error {
	spec.UserData = "enrol " + machine.Host
	return m.note("Prepare %s in %s", machine.Host, machine.Account)
}

func (m *memory) Await(ctx context.Context, machine cloud.Machine) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return m.note("Await %s", machine.Host)
}

func (m *memory) Remove(_ context.Context, machine cloud.Machine) error {
	return m.note("Remove %s", machine.Host)
}
