// Package compute holds the runners that give Compute nodes their machines.
//
// They work inside the agent, and so end with it. Each operation can be done
// twice, so the next agent settles one that was under way by doing it again.
package compute

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"

	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/outcome"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

// recordSuffix marks the task, kept for the next agent.
const recordSuffix = ".compute"

// operation carries out a task, and adds its outputs or its last words to the result.
type operation func(ctx context.Context, task *modelv1.Task, result *modelv1.Result) error

// repeatable is the runner of an operation.
type repeatable struct {
	do operation
	// key seals the records. A task may hold a credential.
	key *seal.Key
}

func (r repeatable) Probe(_ context.Context, job runner.Job) (runner.Start, error) {
	encoded, err := proto.Marshal(job.Task)
	if err == nil {
		err = os.WriteFile(job.Record+recordSuffix, r.key.Seal(encoded, recordSuffix), 0o600)
	}
	return func() (runner.Handle, error) { return r.do.handle(job.Task, job.Record), nil }, err
}

func (r repeatable) Recover(record string) (runner.Handle, error) {
	task := &modelv1.Task{}
	encoded, err := os.ReadFile(record + recordSuffix)
	if err == nil {
		encoded, err = r.key.Open(encoded, recordSuffix)
	}
	lost := err != nil || proto.Unmarshal(encoded, task) != nil || task.GetId() == nil
	again := operation(func(ctx context.Context, task *modelv1.Task, result *modelv1.Result) error {
		if lost {
			return errors.New("the agent lost its record of the step, which is safe to run again")
		}
		defer func() { result.NeverStarted = false }() // the first time may have come further
		return r.do(ctx, task, result)
	})
	return again.handle(task, record), nil //nolint:nilerr // a lost record is the handle's result
}

func (o operation) handle(task *modelv1.Task, record string) *handle {
	ctx, stop := context.WithCancel(context.Background())
	h := &handle{record: record + recordSuffix, stop: stop, done: make(chan struct{})}
	h.begin = sync.OnceFunc(func() {
		go func() {
			defer close(h.done)
			h.result = outcome.Of(ctx, func(result *modelv1.Result) error { return o(ctx, task, result) })
		}()
	})
	return h
}

// handle begins its work only once it is awaited: an agent also recovers the
// tasks whose results it already has.
type handle struct {
	record      string
	begin, stop func()
	done        chan struct{}
	result      *modelv1.Result
}

func (h *handle) Printed() <-chan struct{}          { return nil }
func (h *handle) Output(int64, int) ([]byte, error) { return nil, nil }
func (h *handle) Stop()                             { h.stop() }

func (h *handle) Done() <-chan struct{} {
	h.begin()
	return h.done
}

func (h *handle) Result() *modelv1.Result {
	<-h.Done()
	return h.result
}

func (h *handle) Release() error {
	h.stop()
	if err := os.Remove(h.record); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
