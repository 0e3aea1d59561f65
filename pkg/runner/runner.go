// Package runner is the contract between an agent and the runners that carry out
// its tasks, each for one kind of artifact. It also holds the variables that every
// runner gives a job.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// InContainer names the runner that takes a task into its container, and hands it
// to the task's own runner there.
const InContainer = "container"

// ContainerDirectory is the working directory inside a container.
const ContainerDirectory = "/.tutti/work"

// For names the runner to which an agent gives a task.
func For(task *modelv1.Task) string {
	if task.GetContainer() != "" {
		return InContainer
	}
	return task.GetRunner()
}

// Job is a task in its place on a host.
type Job struct {
	Task *modelv1.Task
	// Directory is the absolute path of the filled working directory.
	Directory string
	// Record is an absolute path that belongs to this task. A runner may keep
	// files there, with suffixes of its own, for Recover to find.
	Record string
	// Files are the package's files in Directory, for a task that has a container.
	Files []*modelv1.File
	// Staged says, a line each, what was done with the task's artifacts.
	Staged []string
}

// WorkingDirectory returns the absolute path of the folder in which the job runs.
func (j Job) WorkingDirectory() (string, error) {
	folder := cmp.Or(j.Task.GetFolder(), ".")
	if !filepath.IsLocal(folder) {
		return "", fmt.Errorf("the folder %q is outside the working directory", folder)
	}
	return filepath.Join(j.Directory, folder), nil
}

// Runner carries out the tasks of one artifact type.
type Runner interface {
	// Probe checks that a job can run now, as an earlier step may have installed
	// its tool. It runs none of the template's code.
	Probe(ctx context.Context, job Job) (Start, error)
	// Recover finds a job that may have been started by an earlier agent. If its
	// fate cannot be known, that is the handle's result, and not an error.
	Recover(record string) (Handle, error)
}

// ErrNotStarted is what Recover returns for a job that has certainly not run.
var ErrNotStarted = errors.New("the job was never started")

// Start starts a job that has been probed. After an error, the job has not run.
type Start func() (Handle, error)

// Handle is a job that has started. The job does not depend on it, or on the
// agent, to go on.
type Handle interface {
	// Printed receives when there may be more output.
	Printed() <-chan struct{}
	// Output returns up to limit bytes of masked output, from offset on.
	Output(offset int64, limit int) ([]byte, error)
	// Done is closed when the job has ended and all its output can be read.
	Done() <-chan struct{}
	// Result waits for the job to end.
	Result() *modelv1.Result
	// Stop asks for the job to be ended, and does not wait.
	Stop()
	// Release discards what is kept of a job that is done.
	Release() error
}
