// Package mount is the runner of the steps that mount a cloud's volume on the
// agent's host, and unmount it. Each can be done twice.
package mount

import (
	_ "embed"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/keeper"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/runner/program"
)

// Name is the value of Task.runner that selects this runner.
const Name = "mount"

//go:embed mount.sh
var script string

// New returns the runner.
func New(client *keeper.Client, inherited runner.Environment) *program.Runner {
	return program.New(client, inherited, tool{})
}

type tool struct{}

func (tool) Prepare(job runner.Job, inherited runner.Environment) (*program.Invocation, error) {
	bash, err := program.Find("bash", inherited["PATH"])
	if err != nil {
		return nil, err
	}
	environment, err := inherited.With(job)
	return &program.Invocation{Arguments: []string{bash, "-c", script, Name}, Environment: environment}, err
}

func (tool) Collect(map[string][]byte, *modelv1.Result) error { return nil }
