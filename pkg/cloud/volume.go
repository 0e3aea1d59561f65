package cloud

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/provider"
)

func (j *job) volumeSpec() (provider.VolumeSpec, error) {
	spec := provider.VolumeSpec{Size: j.bytes("size"), SnapshotID: j.text("snapshot_id")}
	return spec, j.fault()
}

func (j *job) checkVolume(ctx context.Context, checker provider.Checker) error {
	if id := j.text("volume_id"); id != "" {
		j.outputs["volume_id"] = id
		return checker.ExistingVolume(ctx, id)
	}
	spec, err := j.volumeSpec()
	if err != nil {
		return err
	}
	j.outputs["volume_id"] = provider.Planned
	return checker.Volume(ctx, spec)
}

func (j *job) createVolume(ctx context.Context) error {
	if id := j.text("volume_id"); id != "" {
		j.sayf("using the volume %s, which will not be deleted", id)
		j.outputs["volume_id"] = id
		return nil
	}
	spec, err := j.volumeSpec()
	if err != nil {
		return err
	}
	volume, err := j.provider.EnsureVolume(ctx, j.own(), spec)
	if err == nil {
		j.sayf("created the volume %s", volume.ID)
		j.outputs["volume_id"] = volume.ID
	}
	return err
}

func (j *job) attachment() provider.Attachment {
	return provider.Attachment{Machine: j.owner("machine"), VolumeID: j.text("volume_id")}
}

func (j *job) attach(ctx context.Context) error {
	device, err := j.provider.Attach(ctx, j.attachment())
	j.outputs["device"] = device
	return err
}

func (j *job) detach(ctx context.Context) error { return j.provider.Detach(ctx, j.attachment()) }
