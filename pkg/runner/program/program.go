// Package program makes a runner of a tool that is a program on the agent's
// host. It starts the program under the keeper, and turns its end into a result.
package program

import (
	"cmp"
	"context"
	"errors"
	"os"

	keeperv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/keeper/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/keeper"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Tool knows how one kind of artifact is run.
type Tool interface {
	// Prepare says how to run a job. It does not change inherited.
	Prepare(job runner.Job, inherited runner.Environment) (*Invocation, error)
	// Collect adds to the result what a program that succeeded left in its memory files.
	Collect(files map[string][]byte, result *modelv1.Result) error
}

// Invocation is one run of a program.
type Invocation struct {
	// Arguments start with the program's absolute path.
	Arguments   []string
	Environment runner.Environment
	// Files are kept in memory, by the variable that gets the path. Those that
	// start empty are collected.
	Files map[string][]byte
	// MaxFileSize, if it is set, takes the place of keeper.MaxFileSize.
	MaxFileSize uint32
}

// Runner runs jobs with one tool.
type Runner struct {
	keeper    *keeper.Client
	inherited runner.Environment
	tool      Tool
}

// New returns a runner whose programs see the inherited variables.
func New(client *keeper.Client, inherited runner.Environment, tool Tool) *Runner {
	return &Runner{keeper: client, inherited: inherited, tool: tool}
}

// Probe implements runner.Runner.
func (r *Runner) Probe(_ context.Context, job runner.Job) (runner.Start, error) {
	command, err := r.command(job)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(job.Record+scratchSuffix))
	}
	r.keeper.Intend(job.Record)
	return func() (runner.Handle, error) {
		process, err := r.keeper.Start(job.Record, command)
		if err != nil {
			return nil, err
		}
		return handle{process, r.tool, job.Record}, nil
	}, nil
}

// Recover implements runner.Runner.
func (r *Runner) Recover(record string) (runner.Handle, error) {
	process, err := r.keeper.Recover(record)
	if errors.Is(err, keeper.ErrNotStarted) {
		return nil, cmp.Or(os.RemoveAll(record+scratchSuffix), runner.ErrNotStarted)
	}
	if err != nil {
		return nil, err
	}
	return handle{process, r.tool, record}, nil
}

func (r *Runner) command(job runner.Job) (*keeperv1.Command, error) {
	directory, err := job.WorkingDirectory()
	if err != nil {
		return nil, err
	}
	invocation, err := r.tool.Prepare(job, r.inherited)
	if err != nil {
		return nil, err
	}
	command := &keeperv1.Command{
		Directory:   []byte(directory),
		Secrets:     value.Secrets(job.Task.GetInputs()),
		Files:       invocation.Files,
		MaxFileSize: invocation.MaxFileSize,
		Timeout:     job.Task.GetTimeout(),
	}
	for _, argument := range invocation.Arguments {
		command.Arguments = append(command.Arguments, []byte(argument))
	}
	for variable := range invocation.Files {
		delete(invocation.Environment, variable)
	}
	command.Environment, err = invocation.Environment.Encode()
	return command, err
}

type handle struct {
	*keeper.Process
	tool   Tool
	record string
}

func (h handle) Result() *modelv1.Result {
	exit := h.Exit()
	result := &modelv1.Result{Cause: exit.GetCause(), Tail: exit.GetTail(), Elapsed: exit.GetElapsed()}
	switch exit.GetEnding() {
	case keeperv1.Ending_ENDING_SUCCEEDED:
		result.Outcome = modelv1.Outcome_OUTCOME_SUCCEEDED
		if err := h.tool.Collect(exit.GetFiles(), result); err != nil {
			result.Outcome, result.Cause = modelv1.Outcome_OUTCOME_FAILED, err.Error()
		}
	case keeperv1.Ending_ENDING_NEVER_STARTED:
		result.Outcome, result.NeverStarted = modelv1.Outcome_OUTCOME_FAILED, true
	case keeperv1.Ending_ENDING_FAILED:
		result.Outcome = modelv1.Outcome_OUTCOME_FAILED
	case keeperv1.Ending_ENDING_STOPPED:
		result.Outcome = modelv1.Outcome_OUTCOME_CANCELLED
	default:
		result.Outcome = modelv1.Outcome_OUTCOME_UNKNOWN
	}
	return result
}

func (h handle) Release() error {
	return errors.Join(h.Process.Release(), os.RemoveAll(h.record+scratchSuffix))
}
