// Package staged is the runner for the steps that place and remove a node's
// artifacts. The agent stages artifacts before any task starts, so by then such a
// step's work is done, and all that is left is to tell of it.
package staged

import (
	"context"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/runner"
)

// Name is the value of Task.runner that selects this runner.
const Name = "artifacts"

// Runner implements runner.Runner.
type Runner struct{}

// Probe implements runner.Runner.
func (Runner) Probe(_ context.Context, job runner.Job) (runner.Start, error) {
	var output strings.Builder
	for _, note := range job.Staged {
		output.WriteString(note + "\n")
	}
	return func() (runner.Handle, error) { return done(output.String()), nil }, nil
}

// Recover implements runner.Runner. A step that has started has succeeded.
func (Runner) Recover(string) (runner.Handle, error) { return done(""), nil }

// done is the output of a step that has succeeded.
type done string

func (done) Printed() <-chan struct{} { return nil }

func (d done) Output(offset int64, limit int) ([]byte, error) {
	rest := d[min(offset, int64(len(d))):]
	return []byte(rest[:min(limit, len(rest))]), nil
}

func (done) Done() <-chan struct{} {
	closed := make(chan struct{})
	close(closed)
	return closed
}

func (done) Result() *modelv1.Result {
	return &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_SUCCEEDED}
}

func (done) Stop() {}

func (done) Release() error { return nil }
