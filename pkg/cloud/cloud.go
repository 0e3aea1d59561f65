// Package cloud carries out a plan's provider steps: each task becomes calls to a
// provider. As those calls are repeatable, so is every task.
package cloud

import (
	"context"
	"encoding/json"
	"fmt"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/outcome"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Agents gets an agent onto a machine, under the host name that the plan gave it.
// Each call is repeatable.
type Agents interface {
	// Prepare comes before EnsureMachine. It sets the spec's UserData, or its Agent.
	Prepare(ctx context.Context, m Machine, spec *provider.MachineSpec) error
	// Await returns once the agent has connected, through a tunnel if need be, or says why it has not.
	Await(ctx context.Context, m Machine) error
	// Remove comes before DeleteMachine. It shuts the agent out, and removes what Await made.
	Remove(ctx context.Context, m Machine) error
}

// Machine is one that is to have an agent.
type Machine struct {
	Owner provider.Owner
	// Host is the agent's name, and Account the name of the provider's account.
	Host, Account string
	Provider      provider.Provider
}

// Account names the account whose provider a task is for.
func Account(task *modelv1.Task) string { return value.String(task.GetInputs()["provider"]) }

// Run carries out a task, and tells say what it does.
func Run(ctx context.Context, task *modelv1.Task, p provider.Provider, agents Agents, say func(line string)) *modelv1.Result {
	j := &job{task: task, provider: p, agents: agents, say: say, outputs: map[string]any{}}
	return outcome.Of(ctx, func(result *modelv1.Result) (err error) {
		if err = j.do(ctx); err == nil {
			result.OutputsFile, err = j.declaredOutputs()
		}
		return err
	})
}

// job is one task.
type job struct {
	task     *modelv1.Task
	provider provider.Provider
	agents   Agents
	say      func(line string)
	outputs  map[string]any
	// faults are those of the inputs that have been read. No call is made with any.
	faults []error
}

func (j *job) sayf(format string, arguments ...any) { j.say(fmt.Sprintf(format, arguments...)) }

// declaredOutputs leaves out what the plan has no place for.
func (j *job) declaredOutputs() ([]byte, error) {
	declared := map[string]any{}
	for _, name := range j.task.GetOutputs() {
		declared[name] = j.outputs[name]
	}
	return json.Marshal(declared)
}
