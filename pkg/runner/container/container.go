package container

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/docker"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// lastLines is how much is shown of what a container printed before it ended.
const lastLines = 20

// createContainer leaves the container running, so that scripts can run in it.
func (j *job) createContainer(ctx context.Context) (attributes, error) {
	networks, err := j.networks(ctx)
	if err != nil {
		return nil, err
	}
	id, err := j.ensureContainer(ctx, networks)
	if err != nil {
		return nil, err
	}
	if len(networks) == 0 {
		networks = []string{docker.DefaultNetwork}
	}
	for _, network := range networks[1:] {
		if err := j.engine.JoinNetwork(ctx, network, id, j.endpoint(network)); err != nil {
			return nil, err
		}
	}
	if err := j.bridge(ctx, id, networks); err != nil {
		return nil, err
	}
	if err := j.engine.StartContainer(ctx, id); err != nil {
		return nil, err
	}
	container, err := j.engine.InspectContainer(ctx, id)
	if err != nil {
		return nil, err
	}
	if container.State.ExitCode != 0 {
		return nil, j.ended(ctx, container)
	}
	relayed, err := j.relayPorts(ctx, id, networks)
	if err != nil {
		return nil, err
	}
	return j.describe(container, networks[0], relayed), nil
}

// networks returns the names of the networks that the container is to be on.
func (j *job) networks(ctx context.Context) (names []string, err error) {
	for _, id := range j.input("networks").GetList().GetItems() {
		network, err := j.engine.InspectNetwork(ctx, id.GetText())
		if err != nil {
			return nil, err
		}
		if !slices.Contains(names, network.Name) {
			names = append(names, network.Name)
		}
	}
	return names, nil
}

func (j *job) ensureContainer(ctx context.Context, networks []string) (id string, err error) {
	found, err := j.engine.Containers(ctx, j.own())
	if err != nil {
		return "", err
	}
	if len(found) > 0 {
		return found[0], nil
	}
	config, err := j.config(networks)
	if err != nil {
		return "", err
	}
	if err := j.confine(ctx, &config); err != nil {
		return "", err
	}
	if config.Image, err = j.ensureImage(ctx); err != nil {
		return "", err
	}
	j.printf("creating container %s from %s", j.name(), config.Image)
	return j.engine.CreateContainer(ctx, j.name(), config)
}

// ended shows the last words of a container that is not running, and returns the cause.
func (j *job) ended(ctx context.Context, container docker.Container) error {
	// The secrets in its environment are masked only for the task that gave them.
	if j.task.GetContainer() == "" {
		_ = j.engine.Logs(ctx, container.ID, lastLines, j.log) // not every log driver can be read
	}
	return fmt.Errorf("the container %s is not running: it ended with status %d", container.Name[1:], container.State.ExitCode)
}

// describe adds the ports that the engine has published to those that are already.
func (j *job) describe(container docker.Container, network string, published map[string]int) attributes {
	// The standard's Container.Application has no attributes for these.
	if len(j.task.GetOutputs()) == 0 {
		return nil
	}
	address, taken := container.NetworkSettings.Networks[network].IPAddress, map[string]int{}
	for _, entry := range j.input("ports").GetMap().GetEntries() {
		port, wanted := portOf(entry.GetValue())
		bindings := container.NetworkSettings.Ports[port]
		bindings = slices.DeleteFunc(slices.Clone(bindings), func(b docker.PortBinding) bool {
			return b.HostIP != wanted.HostIP || wanted.HostPort != "" && b.HostPort != wanted.HostPort
		})
		if key := port + " " + wanted.HostIP + " " + wanted.HostPort; taken[key] < len(bindings) {
			published[value.String(entry.GetKey())], _ = strconv.Atoi(bindings[taken[key]].HostPort)
			taken[key]++
		}
	}
	return attributes{"container_id": container.ID, "private_address": address, "published_ports": published}
}

func (j *job) deleteContainer(ctx context.Context) error {
	if err := j.removeRelay(ctx); err != nil {
		return err
	}
	found, err := j.engine.Containers(ctx, j.own())
	if err != nil {
		return err
	}
	for _, id := range found {
		j.printf("removing container %s", j.name())
		if err := docker.IgnoreNotFound(j.engine.StopContainer(ctx, id)); err != nil {
			return err
		}
		if err := docker.IgnoreNotFound(j.engine.RemoveContainer(ctx, id)); err != nil {
			return err
		}
	}
	return docker.IgnoreNotFound(j.engine.RemoveImage(ctx, j.imageName()))
}
