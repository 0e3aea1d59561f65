package conductor

import (
	"testing"

	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func TestHistoryIsBoundedButKeepsTheLastSuccess(t *testing.T) {
	const successes, last = 3, 3 * keptRevisions
	var history []*enginev1.PastRevision
	for number := uint32(1); number <= last; number++ {
		state := modelv1.RunState_RUN_STATE_FAILED
		if number <= successes {
			state = modelv1.RunState_RUN_STATE_SUCCEEDED
		}
		history = trimmed(append(history, &enginev1.PastRevision{Revision: &enginev1.Revision{Number: number}, State: state})).GetRevisions()
	}
	if len(history) != keptRevisions || lastSucceeded(history).GetNumber() != successes || history[keptRevisions-1].GetRevision().GetNumber() != last {
		t.Errorf("kept %d revisions, of which the last success is %v", len(history), lastSucceeded(history))
	}
}
