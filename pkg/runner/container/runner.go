// Package container makes Docker's containers, networks and volumes, and runs
// scripts inside containers.
//
// A helper process under the keeper does the work, so that it outlives the agent
// and is timed, stopped and masked as any script is. For a script, the helper
// copies this very program into the container, where it runs the task with the
// ordinary runners and a keeper of its own. So the image needs nothing but the
// script's interpreter.
package container

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/docker"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/keeper"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/runner/program"
)

const (
	// Name is the value of Task.runner that selects the built-in operations.
	Name = "docker"
	// HelperVerb follows the keeper's command, in place of its own argument. The
	// program must then call [Helper].
	HelperVerb = "docker"
	// InsideVerb does the same for [Inside].
	InsideVerb = "inside"

	// The helper's variables. The first three name memory files.
	taskVariable      = "TUTTI_TASK"
	filesVariable     = "TUTTI_FILES"
	resultVariable    = "TUTTI_RESULT"
	directoryVariable = "TUTTI_DIRECTORY"

	// maxResultSize has room for all that any runner collects.
	maxResultSize = 16 << 20
)

// NewScripts returns the runner of the tasks that have a container.
func NewScripts(client *keeper.Client, keeperCommand []string) runner.Runner {
	return program.New(client, nil, tool{keeperCommand})
}

// New returns the runner of the built-in operations.
func New(client *keeper.Client, keeperCommand []string) runner.Runner {
	return repeatable{NewScripts(client, keeperCommand)}
}

// tool runs the helper.
type tool struct{ keeperCommand []string }

func (t tool) Prepare(job runner.Job, _ runner.Environment) (*program.Invocation, error) {
	engine, err := docker.New()
	if err != nil {
		return nil, err
	}
	manifest, err := proto.Marshal(&modelv1.Manifest{Files: job.Files})
	if err != nil {
		return nil, err
	}
	task, err := proto.Marshal(job.Task)
	return &program.Invocation{
		Arguments:   append(slices.Clone(t.keeperCommand), HelperVerb),
		Environment: runner.Environment{docker.HostVariable: engine.Host(), directoryVariable: job.Directory},
		Files:       map[string][]byte{taskVariable: task, filesVariable: manifest, resultVariable: nil},
		MaxFileSize: maxResultSize,
	}, err
}

func (tool) Collect(files map[string][]byte, result *modelv1.Result) error {
	result.Outcome = modelv1.Outcome_OUTCOME_UNKNOWN // unless the helper says otherwise
	return proto.UnmarshalOptions{Merge: true}.Unmarshal(files[resultVariable], result)
}

// repeatable is a runner whose jobs look up what they are to make. Repeating one
// is safe, so none is left for a person to settle.
type repeatable struct{ runner.Runner }

func (r repeatable) Probe(ctx context.Context, job runner.Job) (runner.Start, error) {
	start, err := r.Runner.Probe(ctx, job)
	if err != nil {
		return nil, err
	}
	return func() (runner.Handle, error) { return wrap(start()) }, nil
}

func (r repeatable) Recover(record string) (runner.Handle, error) {
	return wrap(r.Runner.Recover(record))
}

func wrap(handle runner.Handle, err error) (runner.Handle, error) {
	if err != nil {
		return nil, err
	}
	return interruptible{handle}, nil
}

type interruptible struct{ runner.Handle }

func (h interruptible) Result() *modelv1.Result {
	result := h.Handle.Result()
	if result.GetOutcome() == modelv1.Outcome_OUTCOME_UNKNOWN {
		result.Outcome, result.Cause = modelv1.Outcome_OUTCOME_FAILED, "it was interrupted, and is safe to repeat"
	}
	return result
}
