// Package shell runs scripts under the keeper, and reads their outputs.
package shell

import (
	"context"

	keeperv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/keeper/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/keeper"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Name is the value of Task.runner that selects this runner.
const Name = "shell"

// Runner runs a script with the interpreter that its first line names, or else
// with bash.
type Runner struct {
	keeper    *keeper.Client
	inherited runner.Environment
}

// New returns a runner whose scripts see the inherited variables.
func New(client *keeper.Client, inherited runner.Environment) *Runner {
	return &Runner{keeper: client, inherited: inherited}
}

// Probe implements runner.Runner.
func (r *Runner) Probe(_ context.Context, job runner.Job) (runner.Start, error) {
	command, err := r.command(job)
	if err != nil {
		return nil, err
	}
	return func() (runner.Handle, error) { return wrap(r.keeper.Start(job.Record, command)) }, nil
}

// Recover implements runner.Runner.
func (r *Runner) Recover(record string) (runner.Handle, error) { return wrap(r.keeper.Recover(record)) }

func (r *Runner) command(job runner.Job) (*keeperv1.Command, error) {
	script, firstLine, err := openScript(job.Directory, job.Task.GetFile())
	if err != nil {
		return nil, err
	}
	interpreter, err := findInterpreter(firstLine, r.inherited["PATH"])
	if err != nil {
		return nil, err
	}
	environment, err := r.inherited.With(job)
	if err != nil {
		return nil, err
	}
	directory, err := job.WorkingDirectory()
	if err != nil {
		return nil, err
	}
	command := &keeperv1.Command{
		Directory: []byte(directory),
		Secrets:   value.Secrets(job.Task.GetInputs()),
		Files:     map[string][]byte{runner.OutputsVariable: nil},
		Timeout:   job.Task.GetTimeout(),
	}
	hookArguments := hook(interpreter, job.Task.GetOutputs(), environment, command.GetFiles())
	for _, argument := range append(append(interpreter.command, hookArguments...), script) {
		command.Arguments = append(command.Arguments, []byte(argument))
	}
	for variable := range command.GetFiles() {
		delete(environment, variable)
	}
	command.Environment, err = environment.Encode()
	return command, err
}

type handle struct{ *keeper.Process }

func wrap(process *keeper.Process, err error) (runner.Handle, error) {
	if err != nil {
		return nil, err
	}
	return handle{process}, nil
}

func (h handle) Result() *modelv1.Result {
	exit := h.Exit()
	result := &modelv1.Result{Cause: exit.GetCause(), Tail: exit.GetTail(), Elapsed: exit.GetElapsed()}
	switch exit.GetEnding() {
	case keeperv1.Ending_ENDING_SUCCEEDED:
		result.Outcome = modelv1.Outcome_OUTCOME_SUCCEEDED
		result.Variables = parseVariables(exit.GetFiles()[variablesFile])
		result.OutputsFile = exit.GetFiles()[runner.OutputsVariable]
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
