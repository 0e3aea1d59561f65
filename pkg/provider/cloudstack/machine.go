package cloudstack

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

type machine struct {
	resource
	Hypervisor string
	NIC        []nic
	Details    struct{ RootDiskController string }
	// Memory is in MiB.
	CPUNumber, Memory uint64
}

type nic struct{ ID, NetworkID, IPAddress, MACAddress, DeviceID string }

// nics are in the order in which they were asked for.
func (m machine) nics() []nic {
	return slices.SortedStableFunc(slices.Values(m.NIC), func(a, b nic) int {
		return cmp.Or(cmp.Compare(len(a.DeviceID), len(b.DeviceID)), cmp.Compare(a.DeviceID, b.DeviceID))
	})
}

func (m machine) public(networks []network) provider.Machine {
	result := provider.Machine{ID: m.ID, Running: m.State == "Running"}
	for _, n := range m.nics() {
		ip, _ := netip.ParseAddr(n.IPAddress)
		joined := provider.Network{ID: n.NetworkID}
		if found, err := pickNetwork(networks, n.NetworkID); err == nil {
			joined = found.public()
		}
		result.NICs = append(result.NICs, provider.NIC{ID: n.ID, MAC: n.MACAddress, IP: ip, Network: joined})
	}
	return result
}

func (a *account) listMachines(ctx context.Context, p params) ([]machine, error) {
	return list[machine](ctx, a.client, "listVirtualMachines", "virtualmachine", a.scoped(p))
}

// findMachine does not see a destroyed machine, which stays until it is expunged.
func (a *account) findMachine(ctx context.Context, owner provider.Owner) (*machine, error) {
	owned := func(m machine) bool {
		return m.State != "Destroyed" && (strings.HasPrefix(m.Name, objectName(owner)) || m.tag(ownerTag) == mark(owner))
	}
	for _, filter := range []params{{"keyword": mark(owner)}, taggedAs(owner)} {
		found, err := a.listMachines(ctx, filter)
		if m := first(found, owned); err != nil || m != nil {
			return m, err
		}
	}
	return nil, nil
}

func (a *account) settledMachine(ctx context.Context, owner provider.Owner) (*machine, error) {
	return settled(ctx, a.client, func() (*machine, error) { return a.findMachine(ctx, owner) })
}

// existingMachine is settledMachine for callers that need one.
func (a *account) existingMachine(ctx context.Context, owner provider.Owner) (*machine, error) {
	m, err := a.settledMachine(ctx, owner)
	if err == nil && m == nil {
		err = fault.Newf(fault.ErrNotFound, "CloudStack has no machine for %s", owner.Node)
	}
	return m, err
}

// EnsureMachine deploys a machine stopped, so that its way out is open when it boots.
func (a *account) EnsureMachine(ctx context.Context, owner provider.Owner, spec provider.MachineSpec) (provider.Machine, error) {
	networks, err := a.networks(ctx)
	if err != nil {
		return provider.Machine{}, err
	}
	m, err := a.settledMachine(ctx, owner)
	if err == nil && m != nil && m.State == "Error" { // It never ran, and never can.
		m, err = nil, a.DeleteMachine(ctx, owner)
	}
	if err == nil && m == nil {
		m, err = a.deploy(ctx, owner, spec, networks)
	}
	if err != nil {
		return provider.Machine{}, err
	}
	if err := a.own(ctx, "UserVm", m.resource, owner); err != nil {
		return provider.Machine{}, err
	}
	if err := a.openEgress(ctx, owner, *m, networks); err != nil {
		return provider.Machine{}, err
	}
	if m, err = a.power(ctx, owner, m, true); err != nil {
		return provider.Machine{}, err
	}
	return m.public(networks), nil
}

// power returns the machine as it is once it runs, or has stopped.
func (a *account) power(ctx context.Context, owner provider.Owner, m *machine, running bool) (*machine, error) {
	command, state := "stopVirtualMachine", "Stopped"
	if running {
		command, state = "startVirtualMachine", "Running"
	}
	if m.State == state {
		return m, nil
	}
	var result struct{ VirtualMachine machine }
	err := a.run(ctx, command, params{"id": m.ID}, &result)
	if refusal(err) != nil { // A job from before a crash may have done it.
		if now, again := a.existingMachine(ctx, owner); again == nil && now.State == state {
			return now, nil
		}
	}
	return &result.VirtualMachine, err
}

// FindMachine reads a machine and its NICs.
func (a *account) FindMachine(ctx context.Context, owner provider.Owner) (provider.Machine, error) {
	m, err := a.existingMachine(ctx, owner)
	if err != nil {
		return provider.Machine{}, err
	}
	networks, err := a.networks(ctx)
	return m.public(networks), err
}

// SetRunning starts a machine, or shuts it down.
func (a *account) SetRunning(ctx context.Context, owner provider.Owner, running bool) error {
	m, err := a.existingMachine(ctx, owner)
	if err == nil {
		_, err = a.power(ctx, owner, m, running)
	}
	return err
}

// DeleteMachine expunges a machine, or only destroys it if the user may do no more.
func (a *account) DeleteMachine(ctx context.Context, owner provider.Owner) error {
	m, err := a.settledMachine(ctx, owner)
	if err != nil {
		return err
	}
	if err := a.deleteRule(ctx, egressRules(), owner); err != nil || m == nil {
		return err
	}
	// A machine that is only destroyed keeps its volumes from the next one. It stops
	// first, so that their file systems are whole.
	volumes, err := a.listVolumes(ctx, params{"virtualmachineid": m.ID, "type": "DATADISK"})
	if err != nil {
		return err
	}
	if len(volumes) > 0 && m.State == "Running" {
		if _, err := a.power(ctx, owner, m, false); err != nil {
			return err
		}
	}
	for _, v := range volumes {
		if err := a.detach(ctx, v.ID, m.ID); err != nil {
			return err
		}
	}
	find := func() (*machine, error) { return a.findMachine(ctx, owner) }
	err = remove(ctx, a.client, "destroyVirtualMachine", params{"id": m.ID, "expunge": "true"}, find)
	// The refusal has the code of any failed job, so only its words tell.
	if says(err, "expung") {
		err = remove(ctx, a.client, "destroyVirtualMachine", params{"id": m.ID}, find)
	}
	return err
}
