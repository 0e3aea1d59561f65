package cloudstack

import (
	"context"
	"fmt"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

type volume struct {
	resource
	Type, VirtualMachineID string
	DeviceID               int
	Size                   uint64
}

// listVolumes leaves out those that are deleted and await expunging.
func (a *account) listVolumes(ctx context.Context, p params) ([]volume, error) {
	all, err := list[volume](ctx, a.client, "listVolumes", "volume", a.scoped(p))
	var live []volume
	for _, v := range all {
		if v.State != "Destroy" && v.State != "Expunged" {
			live = append(live, v)
		}
	}
	return live, err
}

func (a *account) findVolume(ctx context.Context, owner provider.Owner) (*volume, error) {
	found, err := a.listVolumes(ctx, params{"keyword": mark(owner)})
	if err == nil && len(found) == 0 { // Someone may have renamed it.
		found, err = a.listVolumes(ctx, taggedAs(owner))
	}
	return first(found, func(v volume) bool { return v.Name == objectName(owner) || v.tag(ownerTag) == mark(owner) }), err
}

func (a *account) findVolumeByID(ctx context.Context, id string) (*volume, error) {
	found, err := a.listVolumes(ctx, params{"id": id})
	if hasCode(err, codeParameter) { // That is the answer to an unknown ID.
		err = nil
	}
	return first(found, func(v volume) bool { return v.ID == id }), err
}

func (a *account) settledVolume(ctx context.Context, id string) (*volume, error) {
	return settled(ctx, a.client, func() (*volume, error) { return a.findVolumeByID(ctx, id) })
}

func noVolume(id string) error {
	return fault.Newf(fault.ErrNotFound, "CloudStack has no volume with the ID %q", id)
}

// EnsureVolume makes an empty volume, or one from a snapshot.
func (a *account) EnsureVolume(ctx context.Context, owner provider.Owner, spec provider.VolumeSpec) (provider.Volume, error) {
	v, err := settled(ctx, a.client, func() (*volume, error) { return a.findVolume(ctx, owner) })
	if err == nil && v == nil {
		v, err = a.createVolume(ctx, owner, spec)
	}
	if err == nil {
		err = a.own(ctx, "Volume", v.resource, owner)
	}
	if err != nil {
		return provider.Volume{}, err
	}
	if spec.SnapshotID != "" && v.Size < spec.Size {
		err = a.grow(ctx, v.ID, spec.Size)
	}
	return provider.Volume{ID: v.ID}, err
}

// grow is for a volume that has come with a snapshot's size, and its offering, which may allow no other.
func (a *account) grow(ctx context.Context, id string, bytes uint64) error {
	o, err := a.diskOffering(ctx, bytes)
	if err != nil {
		return err
	}
	return a.run(ctx, "resizeVolume", o.addTo(params{"id": id}), nil)
}

func (a *account) createVolume(ctx context.Context, owner provider.Owner, spec provider.VolumeSpec) (*volume, error) {
	zone, err := a.zone(ctx)
	if err != nil {
		return nil, err
	}
	p := a.scoped(params{"name": objectName(owner), "zoneid": zone})
	if spec.SnapshotID != "" {
		p["snapshotid"] = spec.SnapshotID
	} else {
		o, err := a.diskOffering(ctx, spec.Size)
		if err != nil {
			return nil, err
		}
		o.addTo(p)
	}
	var created struct{ Volume volume }
	err = a.run(ctx, "createVolume", p, &created)
	return &created.Volume, err
}

// DeleteVolume is refused while the volume is attached.
func (a *account) DeleteVolume(ctx context.Context, owner provider.Owner) error {
	v, err := settled(ctx, a.client, func() (*volume, error) { return a.findVolume(ctx, owner) })
	if err != nil || v == nil {
		return err
	}
	return a.call(ctx, "deleteVolume", params{"id": v.ID}, nil)
}

// Attach never takes a volume from another machine.
func (a *account) Attach(ctx context.Context, at provider.Attachment) (string, error) {
	m, err := a.existingMachine(ctx, at.Machine)
	if err != nil {
		return "", err
	}
	v, err := a.settledVolume(ctx, at.VolumeID)
	switch {
	case err != nil:
		return "", err
	case v == nil:
		return "", noVolume(at.VolumeID)
	case v.VirtualMachineID == m.ID:
		return device(*m, *v), nil
	case v.VirtualMachineID != "":
		return "", fault.Newf(fault.ErrRefused, "the volume %q is attached to another machine, %s", v.Name, v.VirtualMachineID)
	}
	var attached struct{ Volume volume }
	if err := a.run(ctx, "attachVolume", params{"id": v.ID, "virtualmachineid": m.ID}, &attached); err != nil {
		return "", err
	}
	return device(*m, attached.Volume), nil
}

// device is where Linux shows a volume. On KVM its letter depends on the order of
// attaching, but its serial number is the start of its ID.
func device(m machine, v volume) string {
	switch serial := fmt.Sprintf("%.20s", strings.ReplaceAll(v.ID, "-", "")); {
	case m.Hypervisor == "KVM" && strings.EqualFold(m.Details.RootDiskController, "scsi"): // Volumes join the root disk's bus.
		return "/dev/disk/by-id/scsi-0QEMU_QEMU_HARDDISK_" + serial
	case m.Hypervisor == "KVM":
		return "/dev/disk/by-id/virtio-" + serial
	case m.Hypervisor == "XenServer":
		return fmt.Sprintf("/dev/xvd%c", 'a'+v.DeviceID)
	}
	return fmt.Sprintf("/dev/sd%c", 'a'+v.DeviceID)
}

// Detach succeeds if the volume is not attached to that machine.
func (a *account) Detach(ctx context.Context, at provider.Attachment) error {
	m, err := a.settledMachine(ctx, at.Machine)
	if err != nil || m == nil {
		return err
	}
	return a.detach(ctx, at.VolumeID, m.ID)
}

func (a *account) detach(ctx context.Context, volumeID, machineID string) error {
	v, err := a.settledVolume(ctx, volumeID)
	if err != nil || v == nil || v.VirtualMachineID != machineID {
		return err
	}
	return a.run(ctx, "detachVolume", params{"id": v.ID}, nil)
}
