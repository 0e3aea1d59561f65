package azure

import (
	"context"
	"slices"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

func (a *account) EnsureMachine(ctx context.Context, owner provider.Owner, spec provider.MachineSpec) (provider.Machine, error) {
	o := objectOf("machine", owner)
	if len(spec.NICs) == 0 {
		spec.NICs = []provider.NICSpec{{}}
	}
	_, err := a.machines.ensure(ctx, o, sync.OnceValues(func() (*armcompute.VirtualMachine, error) { return a.prepareMachine(ctx, o, spec) }))
	if err != nil {
		return provider.Machine{}, err
	}
	return a.FindMachine(ctx, owner)
}

// design is all that is chosen for a machine.
type design struct {
	size  size
	image *armcompute.ImageReference
	// disk is the OS disk's size in GiB, or nil for the image's own.
	disk *int32
	// subnets has the ID of each NIC's.
	subnets []string
}

// designMachine changes nothing.
func (a *account) designMachine(ctx context.Context, offered catalog, spec provider.MachineSpec) (d design, err error) {
	if d.size, err = offered.choose(spec); err != nil {
		return d, err
	}
	image, imageSize, err := chooseImage(spec, d.size.architecture)
	if err != nil {
		return d, err
	}
	switch wanted := gibibytes(spec.Disk); {
	case wanted > maxOSDiskSize:
		return d, fault.Newf(fault.ErrInvalid, "the OS disk of an Azure machine holds at most %d GiB, not %d", maxOSDiskSize, wanted)
	case wanted > imageSize:
		d.disk = &wanted
	}
	d.image = image
	d.subnets, err = a.subnetsFor(ctx, spec.NICs)
	return d, err
}

// prepareMachine makes a machine's NICs once nothing else can be refused, and returns what then makes the machine.
func (a *account) prepareMachine(ctx context.Context, o object, spec provider.MachineSpec) (*armcompute.VirtualMachine, error) {
	system, err := osProfile(o.name, spec.UserData)
	if err != nil {
		return nil, err
	}
	offered, err := a.catalog(ctx)
	if err != nil {
		return nil, err
	}
	d, err := a.designMachine(ctx, offered, spec)
	if err != nil {
		return nil, err
	}
	network, err := a.ensureNICs(ctx, o, &offered.location, spec.NICs, d.subnets)
	return &armcompute.VirtualMachine{Location: &offered.location, Tags: o.tags(), Properties: &armcompute.VirtualMachineProperties{
		HardwareProfile: &armcompute.HardwareProfile{VMSize: new(armcompute.VirtualMachineSizeTypes(d.size.name))},
		StorageProfile: &armcompute.StorageProfile{ImageReference: d.image, OSDisk: &armcompute.OSDisk{
			Name:         new(o.name + "-os"),
			DiskSizeGB:   d.disk,
			CreateOption: new(armcompute.DiskCreateOptionTypesFromImage),
			DeleteOption: new(armcompute.DiskDeleteOptionTypesDelete),
			ManagedDisk:  &armcompute.ManagedDiskParameters{StorageAccountType: new(armcompute.StorageAccountTypesStandardSSDLRS)},
		}},
		OSProfile: system, NetworkProfile: network,
	}}, err
}

func (a *account) FindMachine(ctx context.Context, owner provider.Owner) (provider.Machine, error) {
	o := objectOf("machine", owner)
	vm, err := a.machines.find(ctx, o)
	if err != nil {
		return provider.Machine{}, err
	}
	machine := provider.Machine{ID: value(vm.ID)}
	for i := range value(value(vm.Properties).NetworkProfile).NetworkInterfaces {
		nic, err := a.describeNIC(ctx, o.nic(i))
		if err != nil {
			return provider.Machine{}, err
		}
		machine.NICs = append(machine.NICs, nic)
	}
	machine.Running, err = a.running(ctx, o)
	return machine, err
}

func (a *account) running(ctx context.Context, o object) (bool, error) {
	view, err := a.compute.InstanceView(ctx, a.group, o.name, nil)
	return slices.ContainsFunc(view.Statuses, func(s *armcompute.InstanceViewStatus) bool {
		return value(s.Code) == "PowerState/running"
	}), explain(err)
}

// SetRunning stops by deallocating, as Azure charges for a machine that is merely off.
func (a *account) SetRunning(ctx context.Context, owner provider.Owner, running bool) error {
	o := objectOf("machine", owner)
	return persist(ctx, func() error {
		if _, err := a.machines.find(ctx, o); err != nil {
			return err
		}
		if !running {
			poller, err := a.compute.BeginDeallocate(ctx, a.group, o.name, nil)
			return await(ctx, poller, err)
		}
		if already, err := a.running(ctx, o); already || err != nil {
			return err
		}
		poller, err := a.compute.BeginStart(ctx, a.group, o.name, nil)
		return await(ctx, poller, err)
	})
}

func (a *account) DeleteMachine(ctx context.Context, owner provider.Owner) error {
	o := objectOf("machine", owner)
	if err := a.machines.delete(ctx, o); err != nil {
		return err
	}
	if err := a.nics.deleteParts(ctx, o); err != nil {
		return err
	}
	return a.firewalls.deleteParts(ctx, o)
}
