package compute

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/tutti-tosca/tutti/pkg/docker"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// DockerName is the name of the runner that [Docker] returns.
const DockerName = "compute-docker"

// What a container has of Tutti.
const (
	// DoorFolder holds the socket that the container's agent dials.
	DoorFolder = "/.tutti/door"
	program    = "/.tutti/tutti"
)

const (
	// computeLabel tells a deployment's hosts and their network from what its template creates.
	computeLabel = "tutti.compute"
	// watchInterval is how often a container whose agent is awaited is looked at.
	watchInterval = 250 * time.Millisecond
	lastLines     = 20
	maxHostname   = 63
)

// Doors are the ways in to the orchestrator, one for each host.
type Doors interface {
	// Open returns the folder of a host's socket, and a channel that is closed
	// once the host's agent has connected.
	Open(host string) (folder string, connected <-chan struct{}, err error)
	// Remove closes a host's door for good.
	Remove(host string) error
}

// DockerConfig says how a container comes by its agent.
type DockerConfig struct {
	Doors Doors
	// Program is a static binary. Given AgentCommand and a host, it is that host's agent.
	Program, AgentCommand string
	// Patience is how long an agent may take to connect.
	Patience time.Duration
}

// Docker returns the runner that backs Compute nodes with containers.
func Docker(config DockerConfig) runner.Runner {
	var networks sync.Mutex
	return repeatable{do: func(ctx context.Context, task *modelv1.Task, result *modelv1.Result) error {
		engine, err := docker.New()
		if err != nil {
			return err
		}
		m := machine{DockerConfig: config, engine: engine, task: task, networks: &networks}
		switch name := m.input("operation"); name {
		case "create_container":
			return m.create(ctx)
		case "await_agent":
			return m.await(ctx, result)
		case "delete_container":
			return m.delete(ctx)
		default:
			return fmt.Errorf("the Docker provider has no operation %q", name)
		}
	}}
}

// machine is one Compute node's container.
type machine struct {
	DockerConfig
	engine *docker.Client
	task   *modelv1.Task
	// networks is held while a network comes or goes, as hosts share theirs.
	networks *sync.Mutex
}

func (m machine) input(name string) string { return value.String(m.task.GetInputs()[name]) }
func (m machine) name() string             { return "tutti-" + m.input("host") }
func (m machine) network() string          { return "tutti-hosts-" + m.task.GetId().GetUid() }

// labels are those that the deployment's hosts and their network have in common.
func (m machine) labels() docker.Labels {
	return docker.Labels{
		docker.UIDLabel:        m.task.GetId().GetUid(),
		docker.DeploymentLabel: m.task.GetId().GetDeployment().GetName(),
		computeLabel:           "docker",
	}
}

func (m machine) create(ctx context.Context) error {
	door, _, err := m.Doors.Open(m.input("host"))
	if err != nil {
		return err
	}
	if _, err = m.engine.InspectContainer(ctx, m.name()); errors.Is(err, fault.ErrNotFound) {
		err = m.build(ctx, door)
	}
	if err != nil {
		return err
	}
	return m.engine.StartContainer(ctx, m.name())
}

func (m machine) build(ctx context.Context, door string) error {
	config := m.describe(door)
	_, err := m.engine.InspectImage(ctx, config.Image)
	if errors.Is(err, fault.ErrNotFound) {
		if err = m.engine.PullImage(ctx, config.Image); err != nil {
			return fmt.Errorf("the Docker engine has no image %q, and cannot pull it: %w", config.Image, err)
		}
	}
	if err != nil {
		return err
	}
	if err := m.ensureNetwork(ctx); err != nil {
		return err
	}
	// The engine would finish a call that was given up, perhaps after the teardown.
	_, err = m.engine.CreateContainer(context.WithoutCancel(ctx), m.name(), config)
	return err
}

func (m machine) describe(door string) docker.ContainerConfig {
	instance, inputs := m.input("INSTANCE"), m.task.GetInputs()
	config := docker.ContainerConfig{
		Image:      m.image(),
		Entrypoint: []string{program, m.AgentCommand, m.input("host")},
		Hostname:   hostname(instance),
		User:       "0",
		Labels:     m.labels(),
		HostConfig: docker.HostConfig{
			Init:        true,
			NetworkMode: m.network(),
			Mounts: []docker.Mount{
				{Type: "bind", Source: m.Program, Target: program, ReadOnly: true},
				// The folder, since each command that holds the home makes the socket anew.
				{Type: "bind", Source: door, Target: DoorFolder, ReadOnly: true},
			},
			// The engine refuses a limit above what its machine has.
			NanoCPUs: min(inputs["num_cpus"].GetInteger(), int64(runtime.NumCPU())) * 1e9,
			Memory:   int64(inputs["mem_size"].GetScalar().GetMagnitude()),
		},
	}
	config.Labels[docker.NodeLabel] = instance
	config.HostConfig.RestartPolicy.Name = "unless-stopped"
	config.NetworkingConfig.EndpointsConfig = map[string]docker.Endpoint{m.network(): {Aliases: []string{config.Hostname}}}
	return config
}

func (m machine) image() string {
	switch distribution := strings.ToLower(m.input("distribution")); {
	case m.input("image") != "":
		return m.input("image")
	case m.input("version") == "":
		return distribution
	default:
		return distribution + ":" + m.input("version")
	}
}

// hostname spells an instance as RFC 1123 allows. One that is too long keeps its
// end, which has its index.
func hostname(instance string) string {
	name := strings.ReplaceAll(instance, "_", "-")
	return strings.TrimLeft(name[max(0, len(name)-maxHostname):], "-")
}

func (m machine) ensureNetwork(ctx context.Context) error {
	m.networks.Lock()
	defer m.networks.Unlock()
	found, err := m.engine.Networks(ctx, m.labels())
	if err == nil && len(found) == 0 {
		_, err = m.engine.CreateNetwork(context.WithoutCancel(ctx), docker.Network{Name: m.network(), Labels: m.labels()})
	}
	return err
}

func (m machine) await(ctx context.Context, result *modelv1.Result) error {
	err := m.watch(ctx)
	if err != nil {
		var tail bytes.Buffer
		_ = m.engine.Logs(ctx, m.name(), lastLines, &tail) // the cause stands without it
		result.Tail = tail.Bytes()
		return err
	}
	container, err := m.engine.InspectContainer(ctx, m.name())
	address := container.NetworkSettings.Networks[m.network()].IPAddress
	giveAddresses(m.task, result, address, address)
	return err
}

// watch waits until the agent has connected, or it is clear that it will not.
func (m machine) watch(ctx context.Context) error {
	_, connected, err := m.Doors.Open(m.input("host"))
	if err != nil {
		return err
	}
	for timeout := time.After(m.Patience); ; {
		select {
		case <-connected:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-timeout:
			return fmt.Errorf("the agent in the container %s did not connect within %v", m.name(), m.Patience)
		case <-time.After(watchInterval):
		}
		container, err := m.engine.InspectContainer(ctx, m.name())
		if err != nil {
			return err
		}
		if !container.State.Running || container.State.ExitCode != 0 {
			return fmt.Errorf("the container %s exited with status %d before its agent connected", m.name(), container.State.ExitCode)
		}
	}
}

// delete removes the container, and with the last one the network.
func (m machine) delete(ctx context.Context) error {
	if err := docker.IgnoreNotFound(m.engine.RemoveContainer(ctx, m.name())); err != nil {
		return err
	}
	if err := m.Doors.Remove(m.input("host")); err != nil {
		return err
	}
	m.networks.Lock()
	defer m.networks.Unlock()
	if others, err := m.engine.Containers(ctx, m.labels()); err != nil || len(others) > 0 {
		return err
	}
	networks, err := m.engine.Networks(ctx, m.labels())
	for _, network := range networks {
		err = errors.Join(err, docker.IgnoreNotFound(m.engine.RemoveNetwork(ctx, network.ID)))
	}
	return err
}
