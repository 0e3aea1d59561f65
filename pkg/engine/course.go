package engine

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// course is how a run arrives at a step. Where paths meet, the greatest prevails.
// Without an imperative workflow, every step is taken.
type course int8

const (
	// unneeded is a path that was filtered out, or is for a failure that did not happen.
	unneeded course = iota
	taken
	// broken is a path that needed a success which did not come.
	broken
	// recovering is a path that an on_failure has begun. It may rejoin a broken one.
	recovering
	// failing carries a failure to the end of its workflow step.
	failing
)

func (c course) runs() bool { return c == taken || c == recovering }

// after returns the course on which a step that has ended leaves.
func (c course) after(state modelv1.StepState) course {
	switch {
	case state == handled:
		return failing
	case state == bypassed && c.runs():
		return unneeded
	}
	return c
}

// along returns the course at the far end of an edge.
func (c course) along(branch modelv1.Branch) course {
	switch branch {
	case modelv1.Branch_BRANCH_ON_SUCCESS:
		return c.ifFailing(broken, c)
	case modelv1.Branch_BRANCH_ON_FAILURE:
		return c.ifFailing(recovering, unneeded)
	case modelv1.Branch_BRANCH_ON_EITHER:
		return c.ifFailing(recovering, c)
	case modelv1.Branch_BRANCH_RETURN:
		return c.ifFailing(failing, unneeded)
	case modelv1.Branch_BRANCH_NONE:
		return unneeded
	case modelv1.Branch_BRANCH_ENTER:
		if c.runs() {
			return taken
		}
		return unneeded
	}
	return c
}

func (c course) ifFailing(then, otherwise course) course {
	if c == failing {
		return then
	}
	return otherwise
}

// arrival returns the course of a step whose waits are over.
func (s *schedule) arrival(index uint32) course {
	waits := s.plan[index].GetWaits()
	if !s.imperative || len(waits) == 0 {
		return taken
	}
	c := unneeded
	for _, wait := range waits {
		before := &s.steps[wait.GetStep()]
		leaving := before.course.after(before.state)
		if before.state == bypassed && len(s.plan[wait.GetStep()].GetIfChanged()) > 0 {
			leaving = before.course // That it had nothing to do is no verdict on the path.
		}
		c = max(c, leaving.along(wait.GetBranch()))
	}
	return c
}
