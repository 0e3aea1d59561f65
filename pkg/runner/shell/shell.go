// Package shell runs scripts, each by the interpreter that its first line names,
// and reads their outputs.
package shell

import (
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/keeper"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/runner/program"
)

// The values of Task.runner that select this package's runners.
const (
	Name       = "shell"
	PythonName = "python"
)

// New returns a runner for scripts that are bash unless they say otherwise.
func New(client *keeper.Client, inherited runner.Environment) *program.Runner {
	return program.New(client, inherited, tool{fallback: "bash"})
}

// NewPython returns a runner for scripts that are Python 3 unless they say otherwise.
func NewPython(client *keeper.Client, inherited runner.Environment) *program.Runner {
	inherited = maps.Clone(inherited)
	// On a pipe, Python would hold back what it prints until it exits.
	inherited["PYTHONUNBUFFERED"] = "1"
	return program.New(client, inherited, tool{fallback: "python3"})
}

type tool struct {
	fallback string // the interpreter of a script that names none
}

func (t tool) Prepare(job runner.Job, inherited runner.Environment) (*program.Invocation, error) {
	script, firstLine, err := openScript(job.Directory, job.Task.GetFile())
	if err != nil {
		return nil, err
	}
	interpreter, err := findInterpreter(firstLine, t.fallback, inherited["PATH"])
	if err != nil {
		return nil, err
	}
	environment, err := inherited.With(job)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{runner.OutputsVariable: nil}
	hookArguments := hook(interpreter, job.Task.GetOutputs(), environment, files)
	return &program.Invocation{
		Arguments:   slices.Concat(interpreter.command, hookArguments, []string{script}),
		Environment: environment,
		Files:       files,
	}, nil
}

func (tool) Collect(files map[string][]byte, result *modelv1.Result) error {
	result.Variables, result.OutputsFile = parseVariables(files[variablesFile]), files[runner.OutputsVariable]
	return nil
}
