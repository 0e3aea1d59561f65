package conductor

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/cloud"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Call implements owner.Caller.
func (c *Conductor) Call(ctx context.Context, task *modelv1.Task, say func(string)) *modelv1.Result {
	o, err := c.accounts.Open(ctx, task.GetId().GetDeployment().GetProject(), cloud.Account(task))
	if err != nil {
		return &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_FAILED, Cause: err.Error(), NeverStarted: true}
	}
	result := cloud.Run(ctx, task, o.Provider, c.machines, func(line string) { say(o.Mask(line)) })
	result.Cause, result.Tail = o.Mask(result.GetCause()), []byte(o.Mask(string(result.GetTail())))
	return result
}
