package console

import (
	"slices"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// stretch is the time that the latest attempt at a step has taken.
type stretch struct {
	step       *modelv1.StepStatus
	start, end time.Time
}

// stretchesOf returns those of the steps that have begun, the earliest first.
func stretchesOf(steps []*modelv1.StepStatus, now time.Time) (stretches []*stretch) {
	for _, step := range steps {
		if step.GetStarted() == nil || isPending(step) {
			continue
		}
		s := &stretch{step: step, start: step.GetStarted().AsTime(), end: step.GetSince().AsTime()}
		if step.GetState() == modelv1.StepState_STEP_STATE_RUNNING {
			s.end = now
		}
		if s.end.Before(s.start) { // Replicas' clocks differ.
			s.end = s.start
		}
		stretches = append(stretches, s)
	}
	slices.SortStableFunc(stretches, byStart)
	return stretches
}

func byStart(a, b *stretch) int { return a.start.Compare(b.start) }

// endsLater returns the one that ends later, or else the first. Either may be nil.
func endsLater(a, b *stretch) *stretch {
	if a == nil || b != nil && b.end.After(a.end) {
		return b
	}
	return a
}

// criticalPath returns, in order, the chain of steps that has set the run's length: the one that
// ended last, and before each the one that held it up longest, by the plan or by keeping its host busy.
func criticalPath(plan *modelv1.Plan, stretches []*stretch) []*stretch {
	heldBy := heldByPlan(plan, stretches)
	var last *stretch
	latestOn := map[address.Queue]*stretch{}
	for _, s := range stretches {
		last = endsLater(s, last)
		// A pool runs many steps at once.
		if queue := address.QueueOf(s.step.GetPlacement().GetQueue()); queue.Host != "" || queue.Runtime != "" {
			heldBy[s], latestOn[queue] = endsLater(heldBy[s], latestOn[queue]), s
		}
	}
	var path []*stretch
	for last != nil {
		path = append(path, last)
		before := heldBy[last]
		delete(heldBy, last) // So that times from clocks that differ cannot make a loop.
		if _, unvisited := heldBy[before]; !unvisited {
			break
		}
		last = before
	}
	slices.Reverse(path)
	return path
}

// heldByPlan gives each stretch the last to end of those that it waited for, or nil. It looks
// through milestones, and through steps that never ran.
func heldByPlan(plan *modelv1.Plan, stretches []*stretch) map[*stretch]*stretch {
	byID, heldBy := map[string]*stretch{}, map[*stretch]*stretch{}
	for _, s := range stretches {
		byID[s.step.GetId()], heldBy[s] = s, nil
	}
	// A step waits only for earlier ones, so one pass is enough.
	latest := make([]*stretch, len(plan.GetSteps()))
	for i, step := range plan.GetSteps() {
		for _, wait := range step.GetWaits() {
			latest[i] = endsLater(latest[i], latest[wait.GetStep()])
		}
		if s := byID[step.GetId()]; s != nil {
			heldBy[s], latest[i] = latest[i], s
		}
	}
	return heldBy
}
