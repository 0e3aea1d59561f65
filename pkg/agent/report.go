package agent

import (
	"context"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const (
	// chunkSize is the contract's limit for the output in one Report.
	chunkSize = 256 << 10
	// gatherTime is how long output waits for more, or for the result. A quick
	// script needs one Report.
	gatherTime = 100 * time.Millisecond
	// callTimeout gives up on an orchestrator that took a call and then stalled.
	callTimeout = 30 * time.Second
)

// reporter sends one task's output, in order, and then its result.
type reporter struct {
	agent *Agent
	task  *task
	// streaming waits for follow, which owns sent until it returns.
	streaming sync.WaitGroup
	sent      int64
	// next is the task that came with the acceptance of the result, if one did.
	next *modelv1.Task
}

// follow sends output while the task runs.
func (r *reporter) follow(ctx context.Context) {
	handle := r.task.handle
	for {
		select {
		case <-handle.Printed():
		case <-handle.Done():
			return
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(gatherTime):
		case <-handle.Done():
			return
		case <-ctx.Done():
			return
		}
		for more := true; more; {
			data := r.read()
			more = len(data) > 0 && r.send(ctx, data, nil) && len(data) == chunkSize
		}
	}
}

// conclude sends the rest of the output, and the result with the last of it. It
// reports false if ctx ends first.
func (r *reporter) conclude(ctx context.Context, result *modelv1.Result) bool {
	for {
		data := r.read()
		if len(data) < chunkSize {
			return r.send(ctx, data, result)
		}
		if !r.send(ctx, data, nil) {
			return false
		}
	}
}

func (r *reporter) read() []byte {
	if r.task.handle == nil {
		return nil
	}
	data, err := r.task.handle.Output(r.sent, chunkSize)
	if err != nil {
		r.agent.config.Log.Warn("cannot read a task's output", "step", r.task.entry.GetStepId(), "error", err)
	}
	return data
}

// send repeats a Report until it is accepted. It reports false if ctx ends first.
func (r *reporter) send(ctx context.Context, data []byte, result *modelv1.Result) bool {
	entry := r.task.entry
	request := &agentv1.ReportRequest{Agent: r.agent.identity, Task: entry.GetId(), Result: result}
	if result != nil {
		request.Free = r.agent.freeing(r.task)
	}
	if len(data) > 0 {
		request.Output = []*modelv1.Output{{
			Task: entry.GetId(), StepId: entry.GetStepId(), Offset: uint64(r.sent), Data: data, Time: timestamppb.Now(),
		}}
	}
	for backoff := newBackoff(); ctx.Err() == nil; backoff.Wait(ctx) {
		callCtx, cancel := context.WithTimeout(ctx, callTimeout)
		response, err := r.agent.config.Server.Report(callCtx, request)
		cancel()
		if err == nil {
			r.sent += int64(len(data))
			r.next = response.GetNext()
			return true
		}
		if ctx.Err() == nil {
			r.agent.config.Log.Log(ctx, backoff.Level(), "cannot report; trying again", "step", entry.GetStepId(), "error", err)
		}
	}
	return false
}
