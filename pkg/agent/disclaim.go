package agent

import (
	"context"

	journalv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/journal/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Why an agent cannot say how a task ended.
const (
	// The result was accepted long ago, and is forgotten. An orchestrator that knows it ignores this.
	causeRestored = "the agent ran this operation after the backup that was restored: look at the host"
	causeLost     = "the agent came back without its journal"
)

// disclaim reports as unknown a task that is not in hand, or its run would never end.
func (a *Agent) disclaim(ctx context.Context, id *modelv1.TaskId, cause string) {
	reports := &reporter{agent: a, task: &task{entry: &journalv1.Entry{Id: id}}}
	a.workers.Go(func() {
		reports.send(ctx, nil, &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_UNKNOWN, Cause: cause})
	})
}
