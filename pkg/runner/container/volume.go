package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tutti-tosca/tutti/pkg/docker"
)

func (j *job) createVolume(ctx context.Context) (attributes, error) {
	// As the standard has it for BlockStorage, a volume_id stands for a volume that exists.
	if name := j.text("volume_id"); name != "" {
		return j.readVolume(ctx, name)
	}
	name := cmp.Or(j.text("name"), j.name())
	j.printf("creating volume %s", name)
	if err := j.engine.CreateVolume(ctx, docker.Volume{Name: name, Labels: j.labels()}); err != nil {
		return nil, err
	}
	own, err := j.engine.Volumes(ctx, j.own())
	if err == nil && len(own) == 0 {
		err = fmt.Errorf("a volume named %q exists already; to use it, give it as volume_id", name)
	}
	return attributes{"volume_id": name}, err
}

func (j *job) readVolume(ctx context.Context, name string) (attributes, error) {
	if name == "" {
		return nil, errors.New("it has neither a name nor a volume_id to be found by")
	}
	_, err := j.engine.InspectVolume(ctx, name)
	return attributes{"volume_id": name}, err
}

func (j *job) deleteVolume(ctx context.Context) error {
	found, err := j.engine.Volumes(ctx, j.own())
	for _, volume := range found {
		j.printf("removing volume %s", volume.Name)
		if err := docker.IgnoreNotFound(j.engine.RemoveVolume(ctx, volume.Name)); err != nil {
			return err
		}
	}
	return err
}
