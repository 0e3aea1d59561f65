package docker

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// ContainerConfig describes a container to create. Its fields are the API's.
type ContainerConfig struct {
	Image            string
	Entrypoint       []string            `json:",omitempty"`
	Cmd              []string            `json:",omitempty"`
	Env              []string            `json:",omitempty"`
	Hostname         string              `json:",omitempty"`
	User             string              `json:",omitempty"`
	Labels           Labels              `json:",omitempty"`
	ExposedPorts     map[string]struct{} `json:",omitempty"`
	HostConfig       HostConfig
	NetworkingConfig struct {
		// EndpointsConfig has at most one network. ConnectNetwork adds others.
		EndpointsConfig map[string]Endpoint `json:",omitempty"`
	}
}

// HostConfig is the part of a container's description that depends on its host.
type HostConfig struct {
	// Init puts a process first that reaps orphans and passes signals on.
	Init        bool    `json:",omitempty"`
	NetworkMode string  `json:",omitempty"`
	Mounts      []Mount `json:",omitempty"`
	// CapDrop and CapAdd name capabilities, or "ALL".
	CapDrop, CapAdd []string `json:",omitempty"`
	// PortBindings are by the container's port, such as "80/tcp".
	PortBindings  map[string][]PortBinding `json:",omitempty"`
	Memory        int64                    `json:",omitempty"`
	NanoCPUs      int64                    `json:",omitempty"`
	RestartPolicy struct{ Name string }
}

// MountSource returns what is mounted at a path of a container, or "".
func (h HostConfig) MountSource(target string) string {
	for _, mount := range h.Mounts {
		if mount.Target == target {
			return mount.Source
		}
	}
	return ""
}

// Mount puts a "volume", or a path of the host (a "bind"), in a container.
type Mount struct {
	Type, Source, Target string
	ReadOnly             bool
}

// PortBinding is where a port is published. With no HostPort, the engine picks one.
type PortBinding struct{ HostIP, HostPort string }

// Endpoint is a container's place on a network.
type Endpoint struct {
	Aliases []string `json:",omitempty"`
	// IPAMConfig asks for an address.
	IPAMConfig *FixedAddress `json:",omitempty"`
	// The engine gives these, while the container runs.
	EndpointID, MacAddress, IPAddress, Gateway string `json:",omitempty"`
}

// FixedAddress is an address that a container asks for.
type FixedAddress struct{ IPv4Address string }

// Container is a container as the engine describes it.
type Container struct {
	ID, Name, Image string
	State           struct {
		// Running holds also while it is Restarting.
		Running, Restarting bool
		ExitCode            int
		StartedAt           time.Time
	}
	Config struct {
		// Image is the name by which it was asked for.
		Image  string
		Env    []string
		Labels Labels
	}
	HostConfig      HostConfig
	NetworkSettings struct {
		Ports    map[string][]PortBinding
		Networks map[string]Endpoint
	}
}

// Containers returns the ids of the containers that have the labels, running or not.
func (c *Client) Containers(ctx context.Context, labels Labels) ([]string, error) {
	query := labels.query()
	query.Set("all", "1")
	found, err := get[[]struct{ ID string }](ctx, c, "/containers/json", query)
	ids := make([]string, len(found))
	for i, container := range found {
		ids[i] = container.ID
	}
	return ids, err
}

// CreateContainer returns the id of a new container, which is not started.
func (c *Client) CreateContainer(ctx context.Context, name string, config ContainerConfig) (string, error) {
	var created struct{ ID string }
	err := c.call(ctx, http.MethodPost, "/containers/create", url.Values{"name": {name}}, config, &created)
	return created.ID, err
}

// InspectContainer finds a container by name or id.
func (c *Client) InspectContainer(ctx context.Context, id string) (Container, error) {
	return get[Container](ctx, c, "/containers/"+id+"/json", nil)
}

// StartContainer starts a container, unless it is running.
func (c *Client) StartContainer(ctx context.Context, id string) error {
	return c.call(ctx, http.MethodPost, "/containers/"+id+"/start", nil, nil, nil)
}

// StopContainer asks a container to end, and kills it after the engine's grace period.
func (c *Client) StopContainer(ctx context.Context, id string) error {
	return c.call(ctx, http.MethodPost, "/containers/"+id+"/stop", nil, nil, nil)
}

// RemoveContainer kills and removes a container, with its anonymous volumes.
func (c *Client) RemoveContainer(ctx context.Context, id string) error {
	return c.call(ctx, http.MethodDelete, "/containers/"+id, url.Values{"force": {"1"}, "v": {"1"}}, nil, nil)
}

// RemoveContainers removes the containers that have the labels.
func (c *Client) RemoveContainers(ctx context.Context, labels Labels) error {
	found, err := c.Containers(ctx, labels)
	for _, id := range found {
		err = errors.Join(err, IgnoreNotFound(c.RemoveContainer(ctx, id)))
	}
	return err
}

// CopyIn unpacks a tar archive in a folder of a container.
func (c *Client) CopyIn(ctx context.Context, id, folder string, archive io.Reader) error {
	return c.call(ctx, http.MethodPut, "/containers/"+id+"/archive", url.Values{"path": {folder}}, archive, nil)
}

// HasFile reports whether a path exists in a container.
func (c *Client) HasFile(ctx context.Context, id, path string) (bool, error) {
	err := c.call(ctx, http.MethodHead, "/containers/"+id+"/archive", url.Values{"path": {path}}, nil, nil)
	return err == nil, IgnoreNotFound(err)
}

// Logs writes the last lines that a container printed.
func (c *Client) Logs(ctx context.Context, id string, lines int, to io.Writer) error {
	query := url.Values{"stdout": {"1"}, "stderr": {"1"}, "tail": {strconv.Itoa(lines)}}
	stream, err := c.open(ctx, http.MethodGet, "/containers/"+id+"/logs", query, nil, nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	return demultiplex(stream, to, to)
}
