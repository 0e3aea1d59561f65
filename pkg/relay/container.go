package relay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/docker"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

const (
	// keeperCommand is the first argument of the keeper, in each program that has an agent.
	keeperCommand = "keeper"
	watchInterval = 50 * time.Millisecond
)

// Container describes a relay.
type Container struct {
	Name   string
	Labels docker.Labels
	// Machine lends its image and its program.
	Machine docker.Container
	// Inside has the relay listen in the machine, and otherwise it does on the engine's host.
	// Unlike a published port, either sees its callers' own addresses.
	Inside bool
	// Socket is the engine's, as the engine's host knows it.
	Socket string
	// Routes get a free port if theirs is 0.
	Routes []Route
}

// Ensure makes the relay unless it exists, and returns its routes once it listens.
// One that cannot listen is removed.
func (c Container) Ensure(ctx context.Context, engine *docker.Client) ([]Route, error) {
	found, err := engine.InspectContainer(ctx, c.Name)
	if errors.Is(err, fault.ErrNotFound) {
		if err = c.create(ctx, engine); err == nil {
			found, err = engine.InspectContainer(ctx, c.Name)
		}
	}
	if err == nil {
		err = engine.StartContainer(ctx, c.Name)
	}
	if err == nil {
		err = c.await(ctx, engine)
	}
	if err != nil {
		return nil, err
	}
	var routes []Route
	for _, variable := range found.Config.Env {
		if encoded, ok := strings.CutPrefix(variable, routesVariable+"="); ok {
			err = json.Unmarshal([]byte(encoded), &routes)
		}
	}
	if err == nil && len(routes) != len(c.Routes) {
		err = fmt.Errorf("the container %s is not the relay that Tutti made: remove it", c.Name)
	}
	return routes, err
}

func (c Container) create(ctx context.Context, engine *docker.Client) (err error) {
	routes := make([]Route, len(c.Routes))
	for i, route := range c.Routes {
		if routes[i], err = route.withFreePort(); err != nil {
			return err
		}
		routes[i].RulePort = cmp.Or(route.RulePort, routes[i].Listen.Port())
	}
	encoded, err := json.Marshal(routes)
	if err != nil {
		return err
	}
	config := docker.ContainerConfig{
		Image:      c.Machine.Image,
		Entrypoint: []string{docker.MachineProgram, keeperCommand, Verb},
		Env:        []string{routesVariable + "=" + string(encoded)},
		User:       "0",
		Labels:     c.Labels,
		HostConfig: docker.HostConfig{
			NetworkMode: "host",
			// Neither the socket nor the program need be root's.
			CapDrop: []string{"ALL"}, CapAdd: []string{"NET_BIND_SERVICE", "DAC_OVERRIDE"},
			Mounts: []docker.Mount{
				{Type: "bind", Source: c.Machine.HostConfig.MountSource(docker.MachineProgram), Target: docker.MachineProgram, ReadOnly: true},
				{Type: "bind", Source: c.Socket, Target: docker.DefaultSocket, ReadOnly: true},
			},
		},
	}
	config.HostConfig.RestartPolicy.Name = "unless-stopped"
	if c.Inside {
		config.HostConfig.NetworkMode = "container:" + c.Machine.ID
		config.Env = append(config.Env, machineVariable+"="+c.Machine.ID)
	}
	// The engine would finish a call that was given up, perhaps after the teardown.
	_, err = engine.CreateContainer(context.WithoutCancel(ctx), c.Name, config)
	return err
}

func (c Container) await(ctx context.Context, engine *docker.Client) error {
	for {
		found, err := engine.InspectContainer(ctx, c.Name)
		if err != nil {
			return err
		}
		var printed strings.Builder
		if err := engine.Logs(ctx, c.Name, 1, &printed); err != nil {
			return err
		}
		switch last := strings.TrimSpace(printed.String()); {
		case last == listening && found.State.Running:
			return nil
		case last != "" && last != listening, !found.State.Running, found.State.Restarting:
			return errors.Join(fault.Newf(fault.ErrRefused, "the port cannot be opened: %s", last), engine.RemoveContainer(ctx, c.Name))
		}
		if !pause.For(ctx, watchInterval) {
			return ctx.Err()
		}
	}
}
