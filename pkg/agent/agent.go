// Package agent pulls tasks from an orchestrator, runs each of them once, and
// reports how it ended.
//
// A task's start is journalled before it starts, and its result before it is
// reported. So an agent can be killed at any moment: its successor reports what
// was left over, and picks up what is still running.
package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/agent/journal"
	"github.com/tutti-tosca/tutti/pkg/agent/workdir"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	journalv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/journal/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/runner"
)

// Config holds the parts of an agent.
type Config struct {
	Name string
	// Host, unless empty, is the host whose tasks the agent runs, one at a time.
	Host string
	// HostLock, unless empty, is a file that the agents on one machine lock while they run a host's task.
	HostLock string
	// Runtime is to a container runtime what Host is to a host.
	Runtime string
	// Pools share Slots.
	Pools []string
	Slots int

	Server      agentv1.AgentServiceClient
	Journal     *journal.Journal
	Directories *workdir.Store
	// Runners are keyed by Task.runner.
	Runners map[string]runner.Runner
	Log     *slog.Logger
}

// Agent is safe for concurrent use.
type Agent struct {
	config   Config
	identity *agentv1.Agent
	queues   map[address.Queue]*queue
	// freed wakes the sender of credits.
	freed   chan struct{}
	workers sync.WaitGroup

	mu    sync.Mutex
	tasks map[address.Task]*task // from delivery until the result is accepted
}

// New returns an agent that knows the tasks in its journal, and does nothing
// until Run.
func New(config Config) *Agent {
	a := &Agent{
		config:   config,
		identity: &agentv1.Agent{Name: config.Name, Journal: config.Journal.ID()},
		queues:   map[address.Queue]*queue{},
		freed:    make(chan struct{}, 1),
		tasks:    map[address.Task]*task{},
	}
	if config.Host != "" {
		a.queues[address.Queue{Host: config.Host}] = &queue{slots: &slots{size: 1}}
	}
	if config.Runtime != "" {
		a.queues[address.Queue{Runtime: config.Runtime}] = &queue{slots: &slots{size: 1}}
	}
	shared := &slots{size: config.Slots}
	for _, pool := range config.Pools {
		a.queues[address.Queue{Pool: pool}] = &queue{slots: shared}
	}
	for _, entry := range config.Journal.Pending() {
		if t := a.admit(entry); t.queue != nil {
			t.queue.slots.occupy(t)
		}
	}
	return a
}

// Run works until ctx ends. Scripts that are running then go on. Call it once.
func (a *Agent) Run(ctx context.Context) error {
	defer a.workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := a.recover(ctx); err != nil {
		return err
	}
	a.workers.Go(func() { a.sweepRegularly(ctx) })
	a.pull(ctx)
	return nil
}

// recover takes up the tasks that an earlier agent left.
func (a *Agent) recover(ctx context.Context) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, t := range a.tasks {
		if name := t.entry.GetRunner(); name != "" {
			r, err := a.runner(name)
			if err == nil {
				t.handle, err = r.Recover(a.config.Directories.Record(t.id))
			}
			switch {
			case errors.Is(err, runner.ErrNotStarted) && t.entry.GetResult() == nil:
				// Its owner repeats it, and then it runs like any other.
				delete(a.tasks, t.id)
				if t.queue != nil {
					t.queue.held--
					t.queue.slots.release(t)
				}
				continue
			case err != nil && !errors.Is(err, runner.ErrNotStarted):
				return fmt.Errorf("recover step %s: %w", t.entry.GetStepId(), err)
			}
			a.relockHost(t)
			a.config.Directories.Stay(t.id)
		}
	}
	// Only now is it known which directories are in use.
	for _, t := range a.tasks {
		a.workers.Go(func() { a.finish(ctx, t, t.entry.GetResult()) })
	}
	return nil
}

func (a *Agent) runner(name string) (runner.Runner, error) {
	if r := a.config.Runners[name]; r != nil {
		return r, nil
	}
	return nil, fmt.Errorf("the agent %q has no runner %q", a.config.Name, name)
}

// accept starts on a task, unless it has been delivered before. It needs a.mu.
func (a *Agent) accept(ctx context.Context, work *modelv1.Task) {
	if a.tasks[address.TaskOf(work.GetId())] != nil {
		return
	}
	if a.config.Journal.Reported(work.GetId()) {
		a.disclaim(ctx, work.GetId(), causeRestored)
		return
	}
	t := a.admit(&journalv1.Entry{Id: work.GetId(), Queue: work.GetQueue(), StepId: work.GetStepId()})
	if t.queue != nil {
		t.queue.slots.request(t)
	}
	a.workers.Go(func() { a.execute(ctx, t, work) })
}

// stop ends a task, or makes sure that it never starts. It needs a.mu.
func (a *Agent) stop(ctx context.Context, id *modelv1.TaskId) {
	if t := a.tasks[address.TaskOf(id)]; t != nil {
		t.stop()
	} else if a.config.Journal.Reported(id) {
		a.disclaim(ctx, id, causeRestored)
	} else {
		t := a.admit(&journalv1.Entry{Id: id})
		a.workers.Go(func() { a.finish(ctx, t, cancelled()) })
	}
}

// admit adds a task to those in hand. It needs a.mu.
func (a *Agent) admit(entry *journalv1.Entry) *task {
	t := &task{
		id:    address.TaskOf(entry.GetId()),
		entry: entry,
		queue: a.queues[address.QueueOf(entry.GetQueue())],
		turn:  make(chan struct{}),
		gone:  make(chan struct{}),
	}
	t.stopped, t.stop = context.WithCancel(context.Background())
	if t.queue != nil {
		t.queue.held++
	}
	a.tasks[t.id] = t
	return t
}

// end lets another task that is in hand have the slot of one that has ended.
// The orchestrator is not offered it until it has the result, so that the log
// never shows two operations running on one host.
func (a *Agent) end(t *task) {
	a.mu.Lock()
	defer a.mu.Unlock()
	t.ended = true
	if t.queue != nil {
		t.queue.slots.release(t)
	}
}

// freeing returns an ended task's queue, if its result will make room there.
func (a *Agent) freeing(t *task) *modelv1.Queue {
	a.mu.Lock()
	defer a.mu.Unlock()
	if q := t.queue; q == nil || q.held+q.credited > q.slots.size {
		return nil
	}
	return t.entry.GetQueue()
}

// vacate gives a reported task's place to the next, or else offers it.
func (a *Agent) vacate(ctx context.Context, t *task, next *modelv1.Task) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if next != nil {
		a.accept(ctx, next)
	}
	if q := t.queue; q != nil {
		if q.held--; q.held+q.credited < q.slots.size {
			a.offerCredits()
		}
	}
}

// retire forgets a task whose result has been accepted.
func (a *Agent) retire(t *task) {
	var err error
	if t.handle != nil {
		err = t.handle.Release()
	}
	if err := errors.Join(err, a.config.Journal.MarkReported(t.entry.GetId())); err != nil {
		a.config.Log.Warn("cannot clear a reported task", "step", t.entry.GetStepId(), "error", err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.tasks, t.id)
}
