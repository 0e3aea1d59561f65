package docker

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/tutti-tosca/tutti/pkg/docker"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// lastLines is how much is shown of what a machine printed.
const lastLines = 20

// sharing is held while a machine joins a network, or the one that a deployment's machines
// share is removed. Two could take one name or address, and each step opens its own provider.
var sharing sync.Mutex

func (a *account) container(ctx context.Context, owner provider.Owner) (docker.Container, error) {
	found, err := a.engine.InspectContainer(ctx, object{kindMachine, owner}.name())
	if errors.Is(err, fault.ErrNotFound) || err == nil && found.Config.Labels[docker.UIDLabel] != owner.UID {
		return docker.Container{}, fault.Newf(fault.ErrNotFound, "the container of %s does not exist", owner.Node)
	}
	return found, err
}

func (a *account) FindMachine(ctx context.Context, owner provider.Owner) (provider.Machine, error) {
	found, err := a.container(ctx, owner)
	if err != nil {
		return provider.Machine{}, err
	}
	machine := provider.Machine{ID: found.ID, Running: found.State.Running && !found.State.Restarting}
	for _, name := range found.NICs() {
		network, err := a.engine.InspectNetwork(ctx, name)
		if err != nil {
			return provider.Machine{}, err
		}
		endpoint := found.NetworkSettings.Networks[name]
		ip, _ := netip.ParseAddr(endpoint.IPAddress) // one that is stopped has none
		machine.NICs = append(machine.NICs, provider.NIC{ID: endpoint.EndpointID, MAC: endpoint.MacAddress, IP: ip, Network: describeNetwork(network)})
	}
	return machine, nil
}

// Console returns the last lines that a machine's agent printed.
func (a *account) Console(ctx context.Context, owner provider.Owner) (string, error) {
	var printed strings.Builder
	err := a.engine.Logs(ctx, object{kindMachine, owner}.name(), lastLines, &printed)
	return printed.String(), err
}

// SetRunning also stops the containers that the machine's runtime has made. As on a VM,
// those start with it again that have a restart policy.
func (a *account) SetRunning(ctx context.Context, owner provider.Owner, running bool) error {
	machine, err := a.container(ctx, owner)
	if err != nil {
		return err
	}
	guests, err := a.engine.Containers(ctx, guestsOf(owner))
	if err != nil {
		return err
	}
	if !running {
		for _, id := range slices.Concat(guests, []string{machine.ID}) {
			err = errors.Join(err, a.engine.StopContainer(ctx, id))
		}
		return err
	}
	if err := a.engine.StartContainer(ctx, machine.ID); err != nil {
		return err
	}
	for _, id := range guests {
		err = errors.Join(err, a.startGuest(ctx, id))
	}
	return err
}

func (a *account) startGuest(ctx context.Context, id string) error {
	guest, err := a.engine.InspectContainer(ctx, id)
	if policy := guest.HostConfig.RestartPolicy.Name; err != nil || policy == "" || policy == "no" {
		return err
	}
	return a.engine.StartContainer(ctx, id)
}

// guestsOf finds what a machine's Docker runtime has made, which on a VM would be inside it.
func guestsOf(owner provider.Owner) docker.Labels {
	return docker.Labels{docker.MachineLabel: object{kindMachine, owner}.name()}
}

// removeGuests finds something only if the machine was lost before its agent could remove it.
func (a *account) removeGuests(ctx context.Context, owner provider.Owner) error {
	guests := guestsOf(owner)
	found, err := a.engine.Containers(ctx, guests)
	for _, id := range found {
		guest, failure := a.engine.InspectContainer(ctx, id)
		if failure == nil {
			failure = a.engine.RemoveContainer(ctx, id)
		}
		// An image that was built or loaded for it is named after the deployment.
		if failure == nil && strings.HasPrefix(guest.Config.Image, "tutti-"+strings.ToLower(owner.UID)+":") {
			failure = a.engine.RemoveImage(ctx, guest.Config.Image)
		}
		err = errors.Join(err, docker.IgnoreNotFound(failure))
	}
	return errors.Join(err, a.removeNetworks(ctx, guests), a.removeVolumes(ctx, guests))
}

func (a *account) DeleteMachine(ctx context.Context, owner provider.Owner) error {
	// The machine goes first, so that its agent makes no more.
	if err := a.engine.RemoveContainers(ctx, object{kindMachine, owner}.filter()); err != nil {
		return err
	}
	if err := a.removeGuests(ctx, owner); err != nil {
		return err
	}
	sharing.Lock()
	defer sharing.Unlock()
	others, err := a.engine.Containers(ctx, docker.Labels{kindLabel: kindMachine, docker.UIDLabel: owner.UID})
	if err != nil || len(others) > 0 {
		return err
	}
	return a.removeNetworks(ctx, object{kindHosts, owner}.filter())
}
