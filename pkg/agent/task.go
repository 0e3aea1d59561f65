package agent

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/filelock"
	journalv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/journal/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/outcome"
	"github.com/tutti-tosca/tutti/pkg/runner"
)

// task is one task in the agent's hands. One goroutine sees it through.
type task struct {
	id    address.Task
	queue *queue // nil if the agent does not serve it
	// turn is closed when the task has a slot, and gone when its goroutine ends.
	turn, gone chan struct{}
	// stopped ends when the orchestrator asks for the task to stop.
	stopped context.Context
	stop    context.CancelFunc
	ended   bool // guarded by Agent.mu

	entry  *journalv1.Entry
	handle runner.Handle // nil unless it has started
	// hostLock is held while the task has its turn among the machine's agents.
	hostLock *filelock.Lock
}

func cancelled() *modelv1.Result {
	return &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_CANCELLED, Cause: "cancelled", NeverStarted: true}
}

// execute runs a task that is new to the agent.
func (a *Agent) execute(ctx context.Context, t *task, work *modelv1.Task) {
	start, err := a.prepare(ctx, t, work)
	switch {
	case ctx.Err() != nil:
		// Nothing is recorded, so the next agent runs it when it is repeated.
		return
	case t.stopped.Err() != nil:
		a.finish(ctx, t, cancelled())
		return
	case err == nil:
		err = a.begin(t, runner.For(work), start)
	}
	var result *modelv1.Result
	if err != nil {
		result = outcome.NeverStarted(err)
	}
	a.finish(ctx, t, result)
}

// prepare does all that comes before the start, and can be done twice.
func (a *Agent) prepare(ctx context.Context, t *task, work *modelv1.Task) (runner.Start, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.stopped, cancel)()

	if t.queue == nil {
		return nil, fmt.Errorf("the agent %q does not serve %v", a.config.Name, address.QueueOf(work.GetQueue()))
	}
	r, err := a.runner(runner.For(work))
	if err != nil {
		return nil, err
	}
	select {
	case <-t.turn:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := a.lockHost(ctx, t); err != nil {
		return nil, err
	}
	if err := a.config.Journal.Remember(work.GetId()); err != nil {
		return nil, fmt.Errorf("cannot write to the agent's journal: %w", err)
	}
	job, err := a.fill(ctx, work)
	if err != nil {
		return nil, err
	}
	return r.Probe(ctx, job)
}

func (a *Agent) begin(t *task, runnerName string, start runner.Start) (err error) {
	t.entry.Runner = runnerName
	if err := a.config.Journal.Put(t.entry); err != nil {
		return fmt.Errorf("cannot write to the agent's journal: %w", err)
	}
	t.handle, err = start()
	return err
}

// finish waits for a task's result, unless it is given, and then journals and
// reports it. If ctx ends first, that is left to the next agent.
func (a *Agent) finish(ctx context.Context, t *task, result *modelv1.Result) {
	defer close(t.gone)
	reports := &reporter{agent: a, task: t}
	if result == nil {
		if result = await(ctx, t, reports); result == nil {
			return
		}
	}
	if err := a.config.Directories.Leave(t.id); err != nil {
		a.config.Log.Warn("cannot tidy the working directory", "step", t.entry.GetStepId(), "error", err)
	}
	t.unlockHost()
	a.end(t)
	if t.entry.GetResult() == nil {
		entry := proto.CloneOf(t.entry)
		entry.Result = result
		if err := a.config.Journal.Put(entry); err != nil {
			// The orchestrator's log is as safe a place, and the run must not hang.
			a.config.Log.Error("cannot journal a result", "step", entry.GetStepId(), "error", err)
		}
	}
	a.config.Log.Debug("task ended", "step", t.entry.GetStepId(), "outcome", result.GetOutcome(), "cause", result.GetCause())
	reports.streaming.Wait()
	if reports.conclude(ctx, result) {
		a.vacate(ctx, t, reports.next)
		a.retire(t)
	}
}

// await streams a task's output until it ends. It returns nil if ctx ends first.
func await(ctx context.Context, t *task, reports *reporter) *modelv1.Result {
	defer context.AfterFunc(t.stopped, t.handle.Stop)()
	reports.streaming.Go(func() { reports.follow(ctx) })
	select {
	case <-t.handle.Done():
		return t.handle.Result()
	case <-ctx.Done():
		reports.streaming.Wait()
		return nil
	}
}
