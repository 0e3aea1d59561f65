package azure

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

const (
	gibibyte = 1 << 30
	// The largest disks, in GiB.
	maxVolumeSize, maxOSDiskSize = 32767, 4095
)

// gibibytes rounds up to the unit that Azure calls GB.
func gibibytes(bytes uint64) int32 {
	return int32(min(math.Ceil(float64(bytes)/gibibyte), math.MaxInt32))
}

func (a *account) EnsureVolume(ctx context.Context, owner provider.Owner, spec provider.VolumeSpec) (provider.Volume, error) {
	o := objectOf("volume", owner)
	disk, err := a.disks.ensure(ctx, o, func() (*armcompute.Disk, error) { return a.designVolume(ctx, o, spec) })
	return provider.Volume{ID: value(value(disk).ID)}, err
}

// designVolume changes nothing.
func (a *account) designVolume(ctx context.Context, o object, spec provider.VolumeSpec) (*armcompute.Disk, error) {
	location, err := a.location(ctx)
	if err != nil {
		return nil, err
	}
	size, from := max(gibibytes(spec.Size), 1), armcompute.CreationData{CreateOption: new(armcompute.DiskCreateOptionEmpty)}
	if spec.SnapshotID != "" {
		snapshot, err := a.source(ctx, spec.SnapshotID, location)
		if err != nil {
			return nil, err
		}
		// A copy can only grow.
		size = max(size, snapshot.Properties.DiskSizeGB)
		from = armcompute.CreationData{CreateOption: new(armcompute.DiskCreateOptionCopy), SourceResourceID: &spec.SnapshotID}
	}
	if size > maxVolumeSize {
		return nil, fault.Newf(fault.ErrInvalid, "an Azure disk holds at most %d GiB, not %d", maxVolumeSize, size)
	}
	return &armcompute.Disk{
		Location: &location, Tags: o.tags(), Properties: &armcompute.DiskProperties{DiskSizeGB: &size, CreationData: &from},
		SKU: &armcompute.DiskSKU{Name: new(armcompute.DiskStorageAccountTypesStandardSSDLRS)},
	}, nil
}

func (a *account) DeleteVolume(ctx context.Context, owner provider.Owner) error {
	return a.disks.delete(ctx, objectOf("volume", owner))
}

func (a *account) Attach(ctx context.Context, attachment provider.Attachment) (device string, err error) {
	err = a.editStorage(ctx, attachment.Machine, func(storage *armcompute.StorageProfile) {
		i := slices.IndexFunc(storage.DataDisks, isDisk(attachment.VolumeID))
		if i < 0 {
			i = len(storage.DataDisks)
			storage.DataDisks = append(storage.DataDisks, &armcompute.DataDisk{
				Lun:          new(freeLUN(storage.DataDisks)),
				ManagedDisk:  &armcompute.ManagedDiskParameters{ID: &attachment.VolumeID},
				CreateOption: new(armcompute.DiskCreateOptionTypesAttach),
				DeleteOption: new(armcompute.DiskDeleteOptionTypesDetach),
			})
		}
		// These links, which Azure's udev rules make, survive a restart. Names like sdc do not.
		device = "/dev/disk/azure/scsi1/lun"
		if value(storage.DiskControllerType) == armcompute.DiskControllerTypesNVMe {
			device = "/dev/disk/azure/data/by-lun/"
		}
		device += fmt.Sprint(value(storage.DataDisks[i].Lun))
	})
	return device, err
}

func (a *account) Detach(ctx context.Context, attachment provider.Attachment) error {
	return fault.IgnoreNotFound(a.editStorage(ctx, attachment.Machine, func(storage *armcompute.StorageProfile) {
		storage.DataDisks = slices.DeleteFunc(storage.DataDisks, isDisk(attachment.VolumeID))
	}))
}

func (a *account) editStorage(ctx context.Context, machine provider.Owner, change func(*armcompute.StorageProfile)) error {
	o := objectOf("machine", machine)
	return a.machines.edit(ctx, o, func(vm *armcompute.VirtualMachine) (*armcompute.VirtualMachine, error) {
		if vm == nil {
			return nil, o.missing()
		}
		change(vm.Properties.StorageProfile)
		return vm, nil
	})
}

func isDisk(id string) func(*armcompute.DataDisk) bool {
	return func(disk *armcompute.DataDisk) bool { return sameID(value(disk.ManagedDisk).ID, id) }
}

func freeLUN(disks []*armcompute.DataDisk) (lun int32) {
	for slices.ContainsFunc(disks, func(disk *armcompute.DataDisk) bool { return value(disk.Lun) == lun }) {
		lun++
	}
	return lun
}
