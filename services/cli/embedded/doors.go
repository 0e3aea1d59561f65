package embedded

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/address"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/unixsocket"
	"github.com/tutti-tosca/tutti/services/agent"
	"github.com/tutti-tosca/tutti/services/orchestrator"
)

const (
	// AgentCommand is the argument, followed by a host, with which a container
	// starts this same program. The program must then call [RunAgent].
	AgentCommand = "host-agent"
	// doorFolder is where a container has the socket that its agent dials.
	doorFolder = "/.tutti/door"
	doorSocket = "socket"
	// containerState is the state directory of a container's agent.
	containerState = "/var/lib/tutti"
)

// doors are the sockets that the agents in containers dial. Each has a folder of its
// own, and offers nothing but one host's share of the agents' API.
type doors struct {
	folder  string
	service *orchestrator.Service
	log     *slog.Logger

	mu     sync.Mutex
	open   map[string]*door
	closed bool
}

type door struct {
	server    *grpc.Server
	connected chan struct{}
}

// reopen opens the doors that earlier commands made.
func (d *doors) reopen() error {
	entries, err := os.ReadDir(d.folder)
	for _, entry := range entries {
		if _, _, err := d.Open(entry.Name()); err != nil {
			return err
		}
	}
	return err
}

func (d *doors) folderOf(host string) (string, error) {
	if host == "" || address.Token(host) != host {
		return "", fmt.Errorf("%q is not the name of a host", host)
	}
	return filepath.Join(d.folder, host), nil
}

func (d *doors) Open(host string) (string, <-chan struct{}, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	folder, err := d.folderOf(host)
	switch {
	case err != nil:
		return "", nil, err
	case d.closed:
		return "", nil, net.ErrClosed
	case d.open[host] != nil:
		return folder, d.open[host].connected, nil
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", nil, err
	}
	listener, err := unixsocket.Listen(filepath.Join(folder, doorSocket))
	if err != nil {
		return "", nil, err
	}
	opened := &door{server: rpc.NewServer(d.log), connected: make(chan struct{})}
	d.service.RegisterHost(opened.server, host, sync.OnceFunc(func() { close(opened.connected) }))
	go func() { _ = opened.server.Serve(listener) }() // it ends when it is stopped
	d.open[host] = opened
	return folder, opened.connected, nil
}

// Lodge implements reach.Home.
func (d *doors) Lodge(host string) (*provider.Agent, error) {
	folder, _, err := d.Open(host)
	if err != nil {
		return nil, err
	}
	program, err := os.Executable()
	// The folder, since each command that holds the home makes the socket anew.
	return &provider.Agent{Program: program, Arguments: []string{AgentCommand, host}, Mounts: map[string]string{doorFolder: folder}}, err
}

// Connected implements reach.Home.
func (d *doors) Connected(host string) (bool, error) {
	_, connected, err := d.Open(host)
	select {
	case <-connected:
		return true, nil
	default:
		return false, err
	}
}

func (d *doors) Remove(host string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	folder, err := d.folderOf(host)
	if err != nil {
		return err
	}
	if opened := d.open[host]; opened != nil {
		opened.server.Stop()
		delete(d.open, host)
	}
	return os.RemoveAll(folder)
}

// close leaves the folders, for the next command that holds the home.
func (d *doors) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	for _, opened := range d.open {
		opened.server.Stop()
	}
}

// RunAgent is the agent of a container that backs a Compute node. It works until ctx ends.
func RunAgent(ctx context.Context, host string, log *slog.Logger) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	conn, err := rpc.Dial("unix:" + filepath.Join(doorFolder, doorSocket))
	if err != nil {
		return err
	}
	defer conn.Close()
	a, err := agent.Open(agent.Config{
		Name: host, Host: host, StateDir: containerState, KeeperCommand: []string{program, KeeperCommand}, Log: log,
	}, agentv1.NewAgentServiceClient(conn))
	if err != nil {
		return err
	}
	return a.Run(ctx)
}
