package owner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const (
	// maxCalls is how many of a deployment's provider steps run at once.
	maxCalls = 16
	// defaultCallTime bounds a provider step that has no timeout.
	defaultCallTime = time.Hour
)

// Why a call is broken off.
var (
	errHalted   = errors.New("it was stopped")
	errLapsed   = errors.New("the orchestrator lost touch with its store")
	errOrphaned = errors.New("the orchestrator that began it has stopped")
)

// Caller carries out provider steps.
type Caller interface {
	// Call must be safe to repeat, and return soon after ctx has ended. It tells of its progress through say.
	Call(ctx context.Context, task *modelv1.Task, say func(line string)) *modelv1.Result
}

// calls are the provider steps that run beside the owner's loop. They are claimed
// under no name, which no agent can have.
type calls struct {
	// running counts those whose result the loop has yet to take from ended.
	running int
	ended   chan *enginev1.Finish
	workers sync.WaitGroup

	mu      sync.Mutex
	cancels map[address.Task]context.CancelCauseFunc
}

func newCalls() *calls {
	return &calls{ended: make(chan *enginev1.Finish, maxCalls), cancels: map[address.Task]context.CancelCauseFunc{}}
}

func isCall(claim engine.Claim) bool { return claim.Agent.GetName() == "" }

// breakOff ends the calls that are running now. Any goroutine may use it.
func (c *calls) breakOff(why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cancel := range c.cancels {
		cancel(why)
	}
}

// stop waits, so that no call outlasts the lease.
func (c *calls) stop() {
	c.breakOff(errOrphaned)
	c.workers.Wait()
}

func (c *calls) start(ctx context.Context, id *modelv1.TaskId, call func(context.Context) *modelv1.Result) {
	ctx, cancel := context.WithCancelCause(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cancels[address.TaskOf(id)] = cancel
	c.running++
	c.workers.Go(func() {
		defer cancel(nil)
		result := call(ctx)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.cancels, address.TaskOf(id))
		c.ended <- &enginev1.Finish{Task: id, Result: result}
	})
}

// takeOverCalls ends the calls that a former owner has left. The engine makes
// their steps ready again, unless the run is cancelled.
func (o *owner) takeOverCalls(ctx context.Context) error {
	if o.view.Deployment == nil {
		return nil
	}
	var batch []*request
	for _, claim := range o.view.Deployment.Claims() {
		if isCall(claim) {
			batch = append(batch, finishing(&enginev1.Finish{Task: claim.Task, Result: brokenOff(errOrphaned)}))
		}
	}
	return o.handle(ctx, batch)
}

// tendCalls claims the provider steps that are ready, or ends the calls of a halted run.
func (o *owner) tendCalls(ctx context.Context) error {
	d := o.view.Deployment
	if d != nil && d.Halt() != enginev1.Halt_HALT_UNSPECIFIED {
		o.calls.breakOff(errHalted)
	}
	if d == nil || o.calls.running == maxCalls || !d.HasWork(address.Providers) {
		return nil
	}
	claim := newRequest(&enginev1.Input{Kind: &enginev1.Input_Claim{Claim: &enginev1.Claim{
		Queue: address.Providers.Proto(), Slots: uint32(maxCalls - o.calls.running),
	}}})
	if err := o.handle(ctx, []*request{claim}); err != nil {
		return err
	}
	for _, task := range claim.reply.GetTasks() {
		o.calls.start(ctx, task.GetId(), func(ctx context.Context) *modelv1.Result { return o.call(ctx, task) })
	}
	return nil
}

// finishCalls stores a result, together with the others that are waiting.
func (o *owner) finishCalls(ctx context.Context, first *enginev1.Finish) error {
	batch := []*request{finishing(first)}
	for range len(o.calls.ended) {
		batch = append(batch, finishing(<-o.calls.ended))
	}
	o.calls.running -= len(batch)
	return o.handle(ctx, batch)
}

func finishing(finish *enginev1.Finish) *request {
	return newRequest(&enginev1.Input{Kind: &enginev1.Input_Finish{Finish: finish}})
}

func brokenOff(why error) *modelv1.Result {
	return &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_CANCELLED, Cause: why.Error()}
}

// call runs one task within its time.
func (o *owner) call(ctx context.Context, task *modelv1.Task) (result *modelv1.Result) {
	began, limit := time.Now(), cmp.Or(task.GetTimeout().AsDuration(), defaultCallTime)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	defer func() {
		// Or an answer that a cloud's client cannot bear would bring down each replica in turn.
		if failure := recover(); failure != nil {
			o.log.Error("a provider has crashed", "deployment", o.name.String(), "error", failure, "stack", string(debug.Stack()))
			result = &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_FAILED, Cause: "the provider has crashed: see the orchestrator's log"}
		}
		result.Elapsed = durationpb.New(time.Since(began))
	}()
	switch result = o.planner.Call(limited, task, o.speaker(ctx, task)); {
	case result.GetOutcome() == modelv1.Outcome_OUTCOME_SUCCEEDED:
	case ctx.Err() != nil:
		return brokenOff(context.Cause(ctx))
	case limited.Err() != nil:
		result.Outcome, result.Cause = modelv1.Outcome_OUTCOME_FAILED, fmt.Sprintf("timed out after %s: %s", limit, result.GetCause())
	default:
		result.Outcome = modelv1.Outcome_OUTCOME_FAILED
	}
	return result
}

// speaker returns what adds a line to a task's output.
func (o *owner) speaker(ctx context.Context, task *modelv1.Task) func(string) {
	var mu sync.Mutex
	var offset uint64
	return func(line string) {
		mu.Lock()
		defer mu.Unlock()
		output := &modelv1.Output{Task: task.GetId(), StepId: task.GetStepId(), Offset: offset, Data: []byte(line + "\n"), Time: timestamppb.Now()}
		offset += uint64(len(output.GetData()))
		if err := o.store.AppendOutput(ctx, output); err != nil && ctx.Err() == nil {
			o.log.Warn("cannot store a provider's output", "deployment", o.name.String(), "error", err)
		}
	}
}
