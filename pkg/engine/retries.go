package engine

import (
	"github.com/tutti-tosca/tutti/pkg/address"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// lastAttempt returns the number of the last attempt that a step's retries
// allow, or 0 if it has none.
func (d *Deployment) lastAttempt(index uint32) uint64 {
	step := d.plan.GetSteps()[index]
	retries := plan.Operation(d.viewFor(step).graph, step).GetImplementation().GetRetries()
	if retries == 0 {
		return 0
	}
	return uint64(d.schedule.attempts[index].GetBeforeResume()) + 1 + uint64(retries)
}

// mayRetry reports whether a step whose attempt has just failed gets another.
func (d *Deployment) mayRetry(index uint32) bool {
	return d.halt != enginev1.Halt_HALT_CANCEL && uint64(d.schedule.attempts[index].GetNumber()) < d.lastAttempt(index)
}

// mayRedo reports whether a step that was broken off is ready again. A provider's
// calls are repeatable, so only a cancel ends its step.
func (d *Deployment) mayRedo(index uint32) bool {
	return d.halt != enginev1.Halt_HALT_CANCEL && address.QueueOf(d.plan.GetSteps()[index].GetPlacement().GetQueue()) == address.Providers
}
