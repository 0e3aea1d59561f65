// Package agent wires an agent to its state directory, its keeper and its
// runners. The directory holds:
//
//	lock          held by the agent that uses it
//	key           seals the journal and the keeper's records
//	credentials   an enrolled agent's private key, certificate and servers
//	journal       starts and results
//	keeper.sock   the keeper, while there is one
//	deployments/  working directories, and output that is not yet reported
//	placements/   a record of each path to which an artifact was copied
//	cache/        pulled files, by digest
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/tutti-tosca/tutti/pkg/agent"
	"github.com/tutti-tosca/tutti/pkg/agent/journal"
	"github.com/tutti-tosca/tutti/pkg/agent/workdir"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	"github.com/tutti-tosca/tutti/pkg/keeper"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/runner/compute"
	"github.com/tutti-tosca/tutti/pkg/runner/shell"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

// Config describes an agent.
type Config struct {
	Name, StateDir string
	// Host, unless empty, is the host whose tasks the agent runs, one at a time.
	Host string
	// HostLock, unless empty, is a file by which the agents on one machine take turns with their hosts' tasks.
	HostLock string
	// Runtime, unless empty, is the name under which the agent serves its Docker engine.
	Runtime string
	Pools   []string
	// Slots is how many tasks of all pools run at once. Zero means DefaultSlots.
	Slots int
	// CacheSize is how many bytes of pulled files are kept for later deployments.
	CacheSize uint64
	// KeeperCommand is a program, with arguments, that passes any further ones to
	// KeeperMain.
	KeeperCommand []string
	// Providers are further runners, by name, that give Compute nodes their machines.
	Providers map[string]runner.Runner
	// Log may be nil.
	Log *slog.Logger
}

func (c Config) check() error {
	switch {
	case c.Name == "" || c.StateDir == "" || len(c.KeeperCommand) == 0:
		return fault.Newf(fault.ErrInvalid, "an agent needs a name, a state directory and a keeper command")
	case c.Host == "" && c.Runtime == "" && len(c.Pools) == 0:
		return fault.Newf(fault.ErrInvalid, "an agent needs a host, a runtime or a pool to serve")
	case slices.Contains(c.Pools, ""):
		return fault.Newf(fault.ErrInvalid, "a pool needs a name")
	case c.Slots < 0:
		return fault.Newf(fault.ErrInvalid, "an agent cannot have %d slots", c.Slots)
	}
	return nil
}

// DefaultSlots is well above the number of CPUs, as scripts mostly wait.
func DefaultSlots() int { return max(8, 2*runtime.NumCPU()) }

// Agent is an agent that holds its state directory.
type Agent struct {
	core    *agent.Agent
	lock    *os.File
	journal *journal.Journal
	keeper  *keeper.Client

	mu     sync.RWMutex // keeps the state open under a Sweep
	closed bool
}

// Open locks the state directory and reads the journal. It makes no call and
// starts no process. The server's errors must have the kinds of package fault.
func Open(config Config, server agentv1.AgentServiceClient) (*Agent, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	dir, err := makeStateDir(config.StateDir)
	if err != nil {
		return nil, err
	}
	a := &Agent{}
	if a.lock, err = lock(dir); err != nil {
		return nil, err
	}
	keyFile := filepath.Join(dir, "key")
	key, err := seal.LoadOrCreate(keyFile)
	if err == nil {
		a.journal, err = journal.Open(filepath.Join(dir, "journal"), key)
	}
	if err != nil {
		return nil, errors.Join(err, a.lock.Close())
	}
	a.keeper = keeper.NewClient(keeper.Config{
		Socket: filepath.Join(dir, "keeper.sock"), KeyFile: keyFile, Key: key, Command: config.KeeperCommand,
	})
	all := runners(a.keeper)
	all[compute.HostName] = compute.Host()
	maps.Copy(all, config.Providers)
	a.core = agent.New(agent.Config{
		Name:        config.Name,
		Host:        config.Host,
		HostLock:    config.HostLock,
		Runtime:     config.Runtime,
		Pools:       config.Pools,
		Slots:       cmp.Or(config.Slots, DefaultSlots()),
		Server:      server,
		Journal:     a.journal,
		Directories: workdir.New(dir, config.CacheSize, shell.Adapt),
		Runners:     withDocker(all, a.keeper, config.KeeperCommand),
		Log:         cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
	})
	return a, nil
}

// makeStateDir returns the directory's one true path, by which the keeper knows
// its processes, however the next agent spells it.
func makeStateDir(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func lock(dir string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
		return file, nil
	}
	file.Close()
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil, fault.Newf(fault.ErrRefused, "another agent is using %s", dir)
	}
	return nil, fmt.Errorf("lock %s: %w", dir, err)
}

// Run works until ctx ends, and closes the agent. Scripts that are running then
// go on under the keeper, and the next agent collects their results.
func (a *Agent) Run(ctx context.Context) error {
	defer a.Close()
	return a.core.Run(ctx)
}

// Sweep sends a heartbeat now, and removes the working directories of the
// deployments that are gone.
func (a *Agent) Sweep(ctx context.Context) error {
	a.mu.RLock()
	defer a.mu.RUnlock()
	if a.closed {
		return fault.Newf(fault.ErrRefused, "the agent is closed")
	}
	return a.core.Sweep(ctx)
}

// Close gives up the state directory of an agent that is not running.
func (a *Agent) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return
	}
	a.closed = true
	a.keeper.Close()
	a.journal.Close()
	// Closing alone would leave the lock with a child that is between fork and exec.
	_ = unix.Flock(int(a.lock.Fd()), unix.LOCK_UN)
	a.lock.Close()
}
