package agent_test

import (
	"testing"

	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
)

func TestATaskOfALostJournalIsUnknown(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start()
	r.await("the agent", func() bool { return len(r.credits) > 0 })
	task := r.task("true")
	r.send(&agentv1.PullResponse{Kind: &agentv1.PullResponse_Lost{Lost: task.GetId()}})
	equal(t, "ending", r.end(task).ending(), "unknown: the agent came back without its journal")
}
