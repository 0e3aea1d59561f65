package complete

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// maxLinksShown is how much of a long cycle its diagnostic lists.
const maxLinksShown = 50

// task is something that is worked out once, on demand.
type task struct {
	// attempt does the work, and calls finish unless it has to wait. It is
	// repeated once all that it has waited for is done.
	attempt func(*task)
	// subject and at place the task in the report of a cycle.
	subject subject
	at      *modelv1.Range

	started, done bool
	// value is nil after an error, which has been reported.
	value *modelv1.Value

	awaited    []*task
	unfinished int // of awaited
	waiters    []*task
	// trail is the search for a cycle that last came by.
	trail int
}

// schedule runs tasks from a queue rather than by recursion, so that no chain of
// them is too long, and so that any of them can wait for the resolver.
type schedule struct {
	queue   []*task
	running *task
	// stalled holds every task that is waiting, among others that once were.
	stalled []*task
	trails  int
}

// compute returns a task whose value is what work gives, once that waits for nothing.
func (s *schedule) compute(about subject, at *modelv1.Range, work func() *modelv1.Value) *task {
	return &task{subject: about, at: at, attempt: func(t *task) {
		if v := work(); !s.waiting() {
			s.finish(t, v)
		}
	}}
}

func (s *schedule) start(t *task) {
	if !t.started {
		t.started = true
		s.queue = append(s.queue, t)
	}
}

// await reports whether t is done. If not, the running task will wait for it.
// The attempt may go on, to find what else it needs.
func (s *schedule) await(t *task) bool {
	if t.done {
		return true
	}
	s.start(t)
	if waiter := s.running; len(t.waiters) == 0 || t.waiters[len(t.waiters)-1] != waiter {
		t.waiters = append(t.waiters, waiter)
		waiter.awaited = append(waiter.awaited, t)
		waiter.unfinished++
	}
	return false
}

// waiting reports whether the running task has met something that is not done.
func (s *schedule) waiting() bool { return s.running.unfinished > 0 }

func (s *schedule) finish(t *task, v *modelv1.Value) {
	for _, waiter := range t.waiters {
		s.wake(waiter)
	}
	t.done, t.value, t.attempt, t.awaited, t.waiters = true, v, nil, nil, nil
}

// release stops waiter from waiting for t, and reports whether it was.
func (s *schedule) release(waiter, t *task) bool {
	i := slices.Index(t.waiters, waiter)
	if i < 0 {
		return false
	}
	t.waiters = slices.Delete(t.waiters, i, i+1)
	waiter.awaited = slices.DeleteFunc(waiter.awaited, func(other *task) bool { return other == t })
	s.wake(waiter)
	return true
}

func (s *schedule) wake(waiter *task) {
	if waiter.unfinished--; waiter.unfinished == 0 {
		s.queue = append(s.queue, waiter)
	}
}

// drain runs tasks until each is done or waiting.
func (s *schedule) drain() {
	for len(s.queue) > 0 {
		t := s.queue[len(s.queue)-1]
		s.queue = s.queue[:len(s.queue)-1]
		if t.done {
			continue
		}
		s.running, t.awaited = t, t.awaited[:0]
		t.attempt(t)
		if !t.done && t.unfinished > 0 {
			s.stalled = append(s.stalled, t)
		}
	}
}

// breakCycles is for when nothing more can run. It reports each cycle among the
// waiting tasks and fails its members, until all tasks are done or can run.
func (s *schedule) breakCycles(diagnostics *diag.List) (found bool) {
	first := s.trails + 1
	for _, t := range s.stalled {
		s.trails++
		var trail []*task
		for t != nil && !t.done && t.trail < first {
			t.trail = s.trails
			trail = append(trail, t)
			t = t.blocker()
		}
		if t != nil && !t.done && t.trail == s.trails {
			cycle := trail[slices.Index(trail, t):]
			reportCycle(cycle, diagnostics)
			for _, member := range cycle {
				s.finish(member, nil)
			}
			found = true
		}
	}
	s.stalled = slices.DeleteFunc(s.stalled, func(t *task) bool { return t.done })
	return found
}

// blocker returns a task that t still waits for, or nil.
func (t *task) blocker() *task {
	for len(t.awaited) > 0 {
		if !t.awaited[0].done {
			return t.awaited[0]
		}
		t.awaited = t.awaited[1:]
	}
	return nil
}

func reportCycle(cycle []*task, diagnostics *diag.List) {
	// Starting from the earliest line makes the report the same wherever the
	// cycle was entered.
	first := 0
	for i, t := range cycle {
		if at := cycle[first].at; at == nil || t.at != nil && t.at.GetLine() < at.GetLine() {
			first = i
		}
	}
	cycle = slices.Concat(cycle[first:], cycle[:first])
	finding := diagnostics.Errorf(diag.EvaluationCycle, cycle[0].at, "%s depends on itself", cycle[0].subject)
	for i, t := range cycle[:min(len(cycle), maxLinksShown)] {
		finding.Relatedf(t.at, "%s needs %s", t.subject, cycle[(i+1)%len(cycle)].subject)
	}
	if len(cycle) > maxLinksShown {
		finding.Hintf("the cycle has %d links, of which these are the first %d", len(cycle), maxLinksShown)
	}
}
