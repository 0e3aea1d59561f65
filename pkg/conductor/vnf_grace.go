package conductor

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/vnfd"
)

// setDeadline bounds the steps that take a VNF out of service: the scripts on the machines that
// then stop or go, and the hooks before them. Forceful work has no time for those scripts, and keeps
// its hooks. Scripts that run elsewhere are never cut short, as nothing else would undo their work.
func (p vnfPlanner) setDeadline(draft *vnfDraft) error {
	graceful, grace := p.work.Grace != nil, p.work.Grace.AsDuration()
	if !graceful && !p.work.Forceful {
		return nil
	}
	if least := vnfd.LeastGrace(draft.standing.GetModel(), p.work.Operation); graceful && grace < least {
		return fault.Newf(fault.ErrInvalid, "the timeout is %v, and the VNFD asks for at least %v", grace, least)
	}
	machines := map[string]bool{}
	for _, step := range draft.plan.GetSteps() {
		if backing := step.GetBacking(); backing.GetAccount() != "" && backing.GetHost() != "" {
			machines[backing.GetHost()] = true
		}
	}
	deadline, last := timestamppb.New(time.Now().Add(grace)), hookName(p.work.Operation)+"_end"
	for _, step := range draft.plan.GetSteps() {
		leadingHook := step.GetInterface() == vnflcm && step.GetOperation() != last
		if machines[step.GetPlacement().GetQueue().GetHost()] || graceful && leadingHook {
			step.Deadline, step.BestEffort = deadline, true
		}
	}
	return nil
}
