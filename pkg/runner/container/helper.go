package container

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/docker"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/keeper"
	"github.com/tutti-tosca/tutti/pkg/outcome"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Helper is the process that carries out one task. A task that fails is its
// result, and no error.
func Helper() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	encoded, err := os.ReadFile(os.Getenv(taskVariable))
	if err != nil {
		return err
	}
	j := &job{task: &modelv1.Task{}, directory: os.Getenv(directoryVariable), log: os.Stdout}
	if err := proto.Unmarshal(encoded, j.task); err != nil {
		return err
	}
	if j.engine, err = docker.New(); err != nil {
		return err
	}
	if encoded, err = proto.Marshal(j.run(ctx)); err != nil {
		return err
	}
	return os.WriteFile(os.Getenv(resultVariable), encoded, 0o600)
}

// job is a task in the helper's hands.
type job struct {
	task      *modelv1.Task
	directory string
	engine    *docker.Client
	log       io.Writer
	// machine is the container that the agent is in, if that is one of the engine's.
	machine *docker.Container
}

// attributes are what a built-in operation gives its node.
type attributes map[string]any

func (j *job) run(ctx context.Context) *modelv1.Result {
	if j.task.GetContainer() != "" {
		return j.runInside(ctx)
	}
	var err error
	if j.machine, err = findMachine(ctx, j.engine); err != nil {
		return j.failure(modelv1.Outcome_OUTCOME_FAILED, err)
	}
	given, err := j.act(ctx)
	result := &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_SUCCEEDED}
	if err == nil && given != nil {
		result.OutputsFile, err = json.Marshal(given)
	}
	if err != nil {
		return j.failure(modelv1.Outcome_OUTCOME_FAILED, err)
	}
	return result
}

func (j *job) act(ctx context.Context) (attributes, error) {
	switch action := j.text("action"); action {
	case "check runtime":
		version, err := j.engine.Version(ctx)
		return attributes{"engine_version": version}, err
	case "create container":
		return j.createContainer(ctx)
	case "create network":
		return j.createNetwork(ctx)
	case "create volume":
		return j.createVolume(ctx)
	case "read network":
		return j.readNetwork(ctx, cmp.Or(j.text("network_id"), j.text("network_name"), docker.DefaultNetwork))
	case "read volume":
		return j.readVolume(ctx, cmp.Or(j.text("volume_id"), j.text("name")))
	case "delete container":
		return nil, j.deleteContainer(ctx)
	case "delete network":
		return nil, j.deleteNetwork(ctx)
	case "delete volume":
		return nil, j.deleteVolume(ctx)
	default:
		return nil, fmt.Errorf("this agent does not know the Docker action %q", action)
	}
}

// failure masks the cause, since the engine's refusals quote what they refuse.
func (j *job) failure(ending modelv1.Outcome, err error) *modelv1.Result {
	return &modelv1.Result{Outcome: ending, Cause: outcome.Cause(keeper.Mask(err.Error(), value.Secrets(j.task.GetInputs())))}
}

func (j *job) input(name string) *modelv1.Value { return j.task.GetInputs()[name] }

func (j *job) text(name string) string { return j.input(name).GetText() }

// labelsOf returns the labels that tell a node's object from any other.
func (j *job) labelsOf(node string) docker.Labels {
	return docker.Labels{docker.UIDLabel: j.task.GetId().GetUid(), docker.NodeLabel: node}
}

// own finds what this task's node has created.
func (j *job) own() docker.Labels { return j.labelsOf(j.text("INSTANCE")) }

// labels mark what this task creates.
func (j *job) labels() docker.Labels {
	labels := j.own()
	labels[docker.DeploymentLabel] = j.task.GetId().GetDeployment().GetName()
	if j.machine != nil {
		labels[docker.MachineLabel] = strings.TrimPrefix(j.machine.Name, "/")
	}
	return labels
}

// name is what this task's object is called, unless the template says.
func (j *job) name() string {
	return "tutti-" + j.task.GetId().GetUid() + "-" + j.text("INSTANCE")
}

func (j *job) printf(format string, arguments ...any) { fmt.Fprintf(j.log, format+"\n", arguments...) }
