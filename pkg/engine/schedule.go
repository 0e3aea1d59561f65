package engine

import (
	"container/heap"
	"hash/crc32"
	"maps"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

const (
	waiting   = modelv1.StepState_STEP_STATE_WAITING
	ready     = modelv1.StepState_STEP_STATE_READY
	running   = modelv1.StepState_STEP_STATE_RUNNING
	succeeded = modelv1.StepState_STEP_STATE_SUCCEEDED
	failed    = modelv1.StepState_STEP_STATE_FAILED
	cancelled = modelv1.StepState_STEP_STATE_CANCELLED
	unknown   = modelv1.StepState_STEP_STATE_UNKNOWN
	skipped   = modelv1.StepState_STEP_STATE_SKIPPED
	bypassed  = modelv1.StepState_STEP_STATE_BYPASSED
	handled   = modelv1.StepState_STEP_STATE_HANDLED
)

// done reports whether a step in this state lets its dependants go.
func done(state modelv1.StepState) bool {
	return state == succeeded || state == skipped || state == bypassed || state == handled
}

// schedule tracks which steps of a plan can run. All of it follows from the plan
// and the attempts, and a change costs only as much as the edges that it touches.
type schedule struct {
	plan  []*modelv1.Step
	steps []step
	// An attempt is replaced, never changed, so snapshots can share it.
	attempts map[uint32]*enginev1.Attempt
	// The step that holds each ticket, and the request that began the run.
	tickets map[uint32]uint32
	request string

	ofNode map[string][]uint32
	// How many operations there are, in all and in each state.
	operations uint32
	counts     map[modelv1.StepState]uint32
	queues     map[address.Queue]*readySteps
	running    map[uint32]bool
	// How many best-effort steps are ready or running.
	bestEffort int
	// The binding steps that are ready, by the ids of their requirements.
	due map[string]uint32
	// The operations whose state has changed since takeChanged.
	changed []uint32
	// imperative is set if steps may be bypassed, and conditions has the
	// conditions and conditional steps that became ready.
	imperative bool
	conditions []uint32
}

type step struct {
	state      modelv1.StepState
	since      time.Time
	course     course
	pending    int
	dependants []uint32
}

func newSchedule(p *modelv1.Plan, started time.Time, attempts map[uint32]*enginev1.Attempt) *schedule {
	s := &schedule{
		plan:       p.GetSteps(),
		imperative: p.GetImperative(),
		steps:      make([]step, len(p.GetSteps())),
		attempts:   map[uint32]*enginev1.Attempt{},
		ofNode:     map[string][]uint32{},
		counts:     map[modelv1.StepState]uint32{},
		queues:     map[address.Queue]*readySteps{},
		running:    map[uint32]bool{},
		tickets:    map[uint32]uint32{},
		request:    p.GetRequest(),
		due:        map[string]uint32{},
	}
	maps.Copy(s.attempts, attempts)
	var roots []uint32
	for i, planned := range s.plan {
		index := uint32(i)
		waits := planned.GetWaits()
		if attempt := attempts[index]; attempt != nil {
			s.tickets[attempt.GetTicket()] = index
			// A wait that a revision adds comes too late for a step that has begun.
			if !s.imperative {
				waits = nil
			}
		}
		s.steps[i] = step{state: waiting, since: started, pending: len(waits)}
		for _, wait := range waits {
			before := &s.steps[wait.GetStep()]
			before.dependants = append(before.dependants, index)
		}
		if len(waits) == 0 {
			roots = append(roots, index)
		}
		if planned.GetRelationship() == "" || planned.GetSetState() != "" {
			owner := ownerOf(planned)
			s.ofNode[owner] = append(s.ofNode[owner], index)
		}
		if !plan.IsMilestone(planned) {
			s.operations++
		}
	}
	s.counts[waiting] = s.operations
	s.settle(roots)
	s.changed = nil
	return s
}

// attemptAt returns a step's latest attempt or, before the first, just its ticket.
func (s *schedule) attemptAt(index uint32) *enginev1.Attempt {
	if attempt := s.attempts[index]; attempt != nil {
		return attempt
	}
	return &enginev1.Attempt{Ticket: s.freeTicket(index)}
}

// freeTicket follows from the request and the step, and not from the order of claims. So
// after a restore, an agent takes a task for one that it has run only if it is that one.
func (s *schedule) freeTicket(index uint32) uint32 {
	for ticket := crc32.ChecksumIEEE([]byte(s.request + " " + s.plan[index].GetId())); ; ticket++ {
		if _, taken := s.tickets[ticket]; !taken {
			return ticket
		}
	}
}

// record notes a step's new attempt, or the new state of its attempt.
func (s *schedule) record(index uint32, attempt *enginev1.Attempt) {
	s.attempts[index], s.tickets[attempt.GetTicket()] = attempt, index
	s.settle([]uint32{index})
}

// settle gives their state to steps that wait for nothing, and then to those
// that these release.
func (s *schedule) settle(free []uint32) {
	for len(free) > 0 {
		index := free[0]
		free = free[1:]
		current := &s.steps[index]
		current.course = s.arrival(index)
		switch attempt := s.attempts[index]; {
		case !current.course.runs() && plan.IsMilestone(s.plan[index]):
			current.state = bypassed
		case !current.course.runs():
			s.move(index, bypassed)
		case plan.IsMilestone(s.plan[index]):
			current.state = succeeded
		case attempt == nil:
			s.move(index, ready)
		default:
			current.since = attempt.GetSince().AsTime()
			s.move(index, attempt.GetState())
		}
		if !done(current.state) {
			continue
		}
		for _, dependant := range current.dependants {
			after := &s.steps[dependant]
			if current.since.After(after.since) {
				after.since = current.since
			}
			if after.pending--; after.pending == 0 {
				free = append(free, dependant)
			}
		}
	}
}

func (s *schedule) move(index uint32, state modelv1.StepState) {
	if state == failed && s.plan[index].GetHandled() {
		state = handled
	}
	s.counts[s.steps[index].state]--
	s.counts[state]++
	if s.plan[index].GetBestEffort() {
		s.bestEffort += underWay(state) - underWay(s.steps[index].state)
	}
	s.steps[index].state = state
	s.changed = append(s.changed, index)
	delete(s.running, index)
	delete(s.due, s.plan[index].GetBinds())
	switch {
	case state == running:
		s.running[index] = true
	case state == ready && plan.IsCondition(s.plan[index]):
		s.conditions = append(s.conditions, index)
	case state == ready && plan.IsBinding(s.plan[index]):
		s.due[s.plan[index].GetBinds()] = index
	case state == ready:
		if len(s.plan[index].GetIfChanged()) > 0 {
			s.conditions = append(s.conditions, index)
		}
		queue := address.QueueOf(s.plan[index].GetPlacement().GetQueue())
		if s.queues[queue] == nil {
			s.queues[queue] = &readySteps{}
		}
		heap.Push(s.queues[queue], index)
	}
}

// underWay is 1 for the states in which a step depends on an agent, and otherwise 0.
func underWay(state modelv1.StepState) int {
	if state == ready || state == running {
		return 1
	}
	return 0
}

// first returns a queue's earliest ready step in plan order.
func (s *schedule) first(queue address.Queue) (uint32, bool) {
	for steps := s.queues[queue]; steps != nil && steps.Len() > 0; heap.Pop(steps) {
		if index := (*steps)[0]; s.steps[index].state == ready {
			return index, true
		}
	}
	delete(s.queues, queue)
	return 0, false
}

func (s *schedule) count(states ...modelv1.StepState) (n uint32) {
	for _, state := range states {
		n += s.counts[state]
	}
	return n
}

func (s *schedule) takeChanged() []uint32 {
	changed := s.changed
	s.changed = nil
	return changed
}

// readySteps is a heap of step indices. Those that are no longer ready are
// dropped when they come to the top.
type readySteps []uint32

func (r *readySteps) Len() int           { return len(*r) }
func (r *readySteps) Less(i, j int) bool { return (*r)[i] < (*r)[j] }
func (r *readySteps) Swap(i, j int)      { (*r)[i], (*r)[j] = (*r)[j], (*r)[i] }
func (r *readySteps) Push(index any)     { *r = append(*r, index.(uint32)) }

func (r *readySteps) Pop() any {
	last := (*r)[len(*r)-1]
	*r = (*r)[:len(*r)-1]
	return last
}
