package agent

import (
	"context"

	journalv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/journal/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// disclaim answers for a task whose result was accepted long ago, and is forgotten.
// An orchestrator that knows the result ignores this. One whose store was restored
// from an earlier backup would otherwise wait for ever.
func (a *Agent) disclaim(ctx context.Context, id *modelv1.TaskId) {
	reports := &reporter{agent: a, task: &task{entry: &journalv1.Entry{Id: id}}}
	a.workers.Go(func() {
		reports.send(ctx, nil, &modelv1.Result{
			Outcome: modelv1.Outcome_OUTCOME_UNKNOWN,
			Cause:   "the agent ran this operation, or another in its place, after the backup that was restored: look at the host",
		})
	})
}
