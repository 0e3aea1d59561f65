package docker

import (
	"context"
	"errors"

	"github.com/tutti-tosca/tutti/pkg/docker"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

func checkVolume(spec provider.VolumeSpec) error {
	if spec.SnapshotID != "" {
		return fault.Newf(fault.ErrInvalid, "Docker has no snapshots to make a volume from")
	}
	return nil
}

func (a *account) EnsureVolume(ctx context.Context, owner provider.Owner, spec provider.VolumeSpec) (provider.Volume, error) {
	if err := checkVolume(spec); err != nil {
		return provider.Volume{}, err
	}
	o := object{kindVolume, owner}
	return provider.Volume{ID: o.name()}, a.ensureVolume(ctx, o, o.labels())
}

func (a *account) ensureVolume(ctx context.Context, o object, labels docker.Labels) error {
	found, err := a.engine.Volumes(ctx, o.filter())
	if err != nil || len(found) > 0 {
		return err
	}
	return a.engine.CreateVolume(context.WithoutCancel(ctx), docker.Volume{Name: o.name(), Labels: labels})
}

func (a *account) DeleteVolume(ctx context.Context, owner provider.Owner) error {
	return a.removeVolumes(ctx, object{kindVolume, owner}.filter())
}

func (a *account) removeVolumes(ctx context.Context, labels docker.Labels) error {
	found, err := a.engine.Volumes(ctx, labels)
	for _, volume := range found {
		err = errors.Join(err, docker.IgnoreNotFound(a.engine.RemoveVolume(ctx, volume.Name)))
	}
	return err
}

// Attach only finds the volume, which the machine was made with.
func (a *account) Attach(ctx context.Context, attachment provider.Attachment) (string, error) {
	machine, err := a.container(ctx, attachment.Machine)
	if err != nil {
		return "", err
	}
	for _, mount := range machine.HostConfig.Mounts {
		if mount.Type == "volume" && mount.Source == attachment.VolumeID {
			return mount.Target, nil
		}
	}
	return "", fault.Newf(fault.ErrInvalid, "the container of %s was made without the volume %s, and cannot gain it: replace the node", attachment.Machine.Node, attachment.VolumeID)
}

// Detach does nothing: a container keeps its volumes until it goes.
func (a *account) Detach(context.Context, provider.Attachment) error { return nil }
