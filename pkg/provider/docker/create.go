package docker

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/docker"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// volumeFolder holds the volumes that are given no location.
const volumeFolder = "/mnt"

func (a *account) EnsureMachine(ctx context.Context, owner provider.Owner, spec provider.MachineSpec) (provider.Machine, error) {
	if spec.Agent == nil {
		return provider.Machine{}, fault.Newf(fault.ErrInvalid, "a container runs no user data, and this one is given no agent")
	}
	o := object{kindMachine, owner}
	machine, err := a.container(ctx, owner)
	if errors.Is(err, fault.ErrNotFound) {
		if err = a.create(ctx, o, spec); err == nil {
			machine, err = a.container(ctx, owner)
		}
	}
	if err == nil && !machine.State.Running {
		err = a.boot(ctx, o, machine, spec)
	}
	if err != nil {
		return provider.Machine{}, err
	}
	return a.FindMachine(ctx, owner)
}

func (a *account) create(ctx context.Context, o object, spec provider.MachineSpec) error {
	if err := a.checkMachine(ctx, spec); err != nil {
		return err
	}
	config := a.describe(o, spec)
	if err := a.engine.EnsureImage(ctx, config.Image); err != nil {
		return err
	}
	sharing.Lock()
	defer sharing.Unlock()
	networks, err := a.networksFor(ctx, o.owner, spec.NICs)
	if err != nil {
		return err
	}
	place, err := a.endpoint(ctx, o.owner, networks[0], spec.NICs)
	if err != nil {
		return err
	}
	config.Labels.SetJSON(docker.NICsLabel, networks)
	config.HostConfig.NetworkMode = networks[0]
	config.NetworkingConfig.EndpointsConfig = map[string]docker.Endpoint{networks[0]: place}
	// The engine would finish a call that was given up, perhaps after the teardown.
	_, err = a.engine.CreateContainer(context.WithoutCancel(ctx), o.name(), config)
	return err
}

// networksFor returns the names of a new machine's networks, of which there is at least one.
func (a *account) networksFor(ctx context.Context, owner provider.Owner, nics []provider.NICSpec) (names []string, err error) {
	if len(nics) == 0 {
		nics = []provider.NICSpec{{}}
	}
	for _, nic := range nics {
		var network docker.Network
		if isDefault(nic.NetworkID) {
			network, err = a.ensureNetwork(ctx, object{kindHosts, owner}, provider.NetworkSpec{})
		} else {
			network, err = a.engine.InspectNetwork(ctx, nic.NetworkID)
		}
		if err != nil {
			return nil, err
		}
		names = append(names, network.Name)
	}
	return names, nil
}

func imageOf(spec provider.MachineSpec) string {
	return cmp.Or(spec.Image, strings.TrimSuffix(spec.Distribution+":"+spec.Version, ":"))
}

// describe gives all of a machine but its networks.
func (a *account) describe(o object, spec provider.MachineSpec) docker.ContainerConfig {
	config := docker.ContainerConfig{
		Image:      imageOf(spec),
		Entrypoint: append([]string{docker.MachineProgram}, spec.Agent.Arguments...),
		Hostname:   hostname(o.owner.Node),
		User:       "0",
		Labels:     o.labels(),
		HostConfig: docker.HostConfig{
			Init:   true,
			Mounts: a.mounts(spec),
			// The engine refuses a limit above what its machine has.
			NanoCPUs: min(int64(spec.CPUs), int64(runtime.NumCPU())) * 1e9,
			Memory:   int64(spec.Memory),
		},
	}
	config.HostConfig.RestartPolicy.Name = "unless-stopped"
	return config
}

func (a *account) mounts(spec provider.MachineSpec) []docker.Mount {
	mounts := []docker.Mount{{Type: "bind", Source: spec.Agent.Program, Target: docker.MachineProgram, ReadOnly: true}}
	for _, target := range slices.Sorted(maps.Keys(spec.Agent.Mounts)) {
		mounts = append(mounts, docker.Mount{Type: "bind", Source: spec.Agent.Mounts[target], Target: target, ReadOnly: true})
	}
	if spec.Engine {
		mounts = append(mounts, docker.Mount{Type: "bind", Source: a.engine.Socket(), Target: docker.DefaultSocket, ReadOnly: true})
	}
	for _, volume := range spec.Volumes {
		mounts = append(mounts, docker.Mount{Type: "volume", Source: volume.VolumeID, Target: cmp.Or(volume.Location, path.Join(volumeFolder, volume.VolumeID))})
	}
	return mounts
}

// boot completes a machine that is not running, and starts it.
func (a *account) boot(ctx context.Context, o object, machine docker.Container, spec provider.MachineSpec) error {
	if err := a.join(ctx, o.owner, machine, spec.NICs); err != nil {
		return err
	}
	files := map[string][]byte{}
	maps.Copy(files, spec.Agent.Files)
	if spec.Engine {
		files[docker.MachineFile] = []byte(o.name())
	}
	if err := a.copyIn(ctx, machine.ID, files); err != nil {
		return fmt.Errorf("copying the agent's files: %w", err)
	}
	return a.SetRunning(ctx, o.owner, true)
}

// join gives a machine the NICs that it lacks.
func (a *account) join(ctx context.Context, owner provider.Owner, machine docker.Container, nics []provider.NICSpec) error {
	sharing.Lock()
	defer sharing.Unlock()
	for i, network := range machine.NICs() {
		if _, joined := machine.NetworkSettings.Networks[network]; joined {
			continue
		}
		place, err := a.endpoint(ctx, owner, network, nics[min(i, len(nics)):])
		if err == nil {
			err = a.engine.ConnectNetwork(ctx, network, machine.ID, place)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *account) copyIn(ctx context.Context, id string, files map[string][]byte) error {
	if len(files) == 0 {
		return nil
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for name, content := range files {
		if err := w.WriteHeader(&tar.Header{Name: strings.TrimPrefix(name, "/"), Mode: 0o600, Size: int64(len(content))}); err != nil {
			return err
		}
		if _, err := w.Write(content); err != nil {
			return err
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	return a.engine.CopyIn(ctx, id, "/", &archive)
}
