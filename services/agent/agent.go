// Package agent wires an agent to its state directory, its keeper and its runners.
package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/tutti-tosca/tutti/pkg/agent"
	"github.com/tutti-tosca/tutti/pkg/agent/journal"
	"github.com/tutti-tosca/tutti/pkg/agent/workdir"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/filelock"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/keeper"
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
	// Reception, unless nil, admits the agents that this one installs over SSH.
	Reception compute.Reception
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
	lock    *filelock.Lock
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
	dir, lock, err := lockStateDir(config.StateDir)
	if err != nil {
		return nil, err
	}
	a := &Agent{lock: lock}
	var key *seal.Key
	if a.keeper, key, err = openKeeper(dir, config.KeeperCommand); err == nil {
		a.journal, err = journal.Open(filepath.Join(dir, "journal"), key)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	all := runners(a.keeper)
	all[compute.HostName] = compute.Host(key)
	if config.Reception != nil {
		all[compute.SSHName] = compute.SSH(config.Reception, install.Beside(), key)
	}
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
	a.lock.Close()
}
