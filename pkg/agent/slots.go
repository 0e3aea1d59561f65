package agent

import "slices"

// queue is the agent's account of one host or pool. It is guarded by Agent.mu.
//
// Credits belong to a queue, but pools share their slots. So each pool is
// offered all of them, and a task that finds none free waits here. Dividing
// them would leave slots idle while only one pool had work.
type queue struct {
	slots *slots
	// held counts the tasks that are waiting for a slot, running, or being reported.
	held int
	// credited counts the slots that the current stream may still fill.
	credited int
}

// credit returns how many more slots can be offered, and counts them as offered.
func (q *queue) credit() int {
	free := max(0, q.slots.size-q.held-q.credited)
	q.credited += free
	return free
}

// slots bounds how many tasks run at once, and serves them in order of arrival.
type slots struct {
	size, used int
	waiting    []*task
}

// request closes the task's turn once it has a slot.
func (s *slots) request(t *task) {
	s.waiting = append(s.waiting, t)
	s.advance()
}

// occupy gives a slot even if none is free, for a task that is already running.
func (s *slots) occupy(t *task) {
	s.used++
	close(t.turn)
}

// release takes back a task's slot, or its place in the line.
func (s *slots) release(t *task) {
	if i := slices.Index(s.waiting, t); i >= 0 {
		s.waiting = slices.Delete(s.waiting, i, i+1)
		return
	}
	s.used--
	s.advance()
}

func (s *slots) advance() {
	for s.used < s.size && len(s.waiting) > 0 {
		s.occupy(s.waiting[0])
		s.waiting = slices.Delete(s.waiting, 0, 1)
	}
}
