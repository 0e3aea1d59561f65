// Package cloud carries out a plan's provider steps: each task becomes calls to a
// provider. As those calls are repeatable, so is every task.
package cloud

import (
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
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
	began, result := time.Now(), &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_SUCCEEDED}
	switch err := fmt.Errorf("a provider has no action %q", value.String(task.GetInputs()["action"])); {
	case err != nil && ctx.Err() != nil:
		result.Outcome, result.Cause = modelv1.Outcome_OUTCOME_CANCELLED, "cancelled"
	case err != nil:
		result.Outcome, result.Cause = modelv1.Outcome_OUTCOME_FAILED, strings.ToValidUTF8(err.Error(), "\ufffd")
	}
	result.Elapsed = durationpb.New(time.Since(began))
	return result
}
