package cloudstack

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// checker makes the choices that the Ensure calls would. It asks each question once.
type checker struct {
	cloud *account
	// going has the marks of the owners whose objects go first.
	going map[string]bool
	// left is read when it is first needed.
	left quota
}

func (a *account) Checker(going []provider.Owner) provider.Checker {
	remembering := *a.client
	remembering.answers = map[string]json.RawMessage{}
	c := &checker{cloud: &account{client: &remembering, settings: a.settings}, going: map[string]bool{}}
	for _, owner := range going {
		c.going[mark(owner)] = true
	}
	return c
}

func (c *checker) goes(r resource) bool { return c.going[r.tag(ownerTag)] }

func (c *checker) Network(ctx context.Context, spec provider.NetworkSpec) error {
	_, err := c.cloud.designNetwork(ctx, provider.Owner{}, spec)
	return err
}

func (c *checker) Machine(ctx context.Context, spec provider.MachineSpec) error {
	networks, err := c.cloud.networks(ctx)
	if err != nil {
		return err
	}
	d, err := c.cloud.designMachine(ctx, spec, networks)
	if err != nil {
		return err
	}
	machines, err := c.cloud.listMachines(ctx, params{})
	if err != nil {
		return err
	}
	for _, wanted := range d.nics {
		isWanted := func(n nic) bool { return n.NetworkID == wanted.NetworkID && n.IPAddress == wanted.IP.String() }
		if m := first(machines, func(m machine) bool { return !c.goes(m.resource) && slices.ContainsFunc(m.NIC, isWanted) }); m != nil {
			return fault.Newf(fault.ErrRefused, "the machine %q has the address %s", m.Name, wanted.IP)
		}
	}
	return c.take(ctx, quota{instances: 1, cpus: d.offering.CPUNumber, memory: d.offering.Memory, storage: d.disk})
}

func (c *checker) Volume(ctx context.Context, spec provider.VolumeSpec) error {
	if spec.SnapshotID != "" {
		found, err := list[struct{ VirtualSize uint64 }](ctx, c.cloud.client, "listSnapshots", "snapshot", c.cloud.scoped(params{"id": spec.SnapshotID}))
		switch {
		case hasCode(err, codeParameter), err == nil && len(found) == 0:
			return fault.Newf(fault.ErrNotFound, "CloudStack has no snapshot with the ID %q", spec.SnapshotID)
		case err != nil:
			return err
		case found[0].VirtualSize >= spec.Size:
			return c.take(ctx, quota{storage: inUnits(found[0].VirtualSize, gibibyte)})
		}
	}
	o, err := c.cloud.diskOffering(ctx, spec.Size)
	if err != nil {
		return err
	}
	return c.take(ctx, quota{storage: o.DiskSize})
}

func (c *checker) ExistingVolume(ctx context.Context, id string) error {
	v, err := c.cloud.findVolumeByID(ctx, id)
	if err == nil && v == nil {
		return noVolume(id)
	}
	return err
}

func (c *checker) Address(ctx context.Context, spec provider.AddressSpec) error {
	if spec.NetworkID == provider.Planned {
		return nil
	}
	_, err := c.cloud.networkFor(ctx, spec)
	return err
}

func (*checker) Rule(spec provider.RuleSpec) error {
	_, err := cidrList(spec)
	return err
}
