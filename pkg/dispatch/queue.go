package dispatch

import (
	"errors"
	"slices"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	"github.com/tutti-tosca/tutti/pkg/subject"
)

// queue pairs offers with slots. Deployments take turns, and so do agents.
// The dispatcher's lock guards it.
type queue struct {
	*Dispatcher
	scoped[address.Queue]
	unsubscribe func()

	offers  []address.Deployment
	offered map[address.Deployment]bool
	// Each session's free slots, and in turn those that have any.
	slots map[*Session]uint32
	idle  []*Session
}

// queue returns the queue of that name, and follows its offers if it is new.
func (d *Dispatcher) queue(project string, name address.Queue) (*queue, error) {
	key := scoped[address.Queue]{project, name}
	if q := d.queues[key]; q != nil {
		return q, nil
	}
	q := &queue{Dispatcher: d, scoped: key, offered: map[address.Deployment]bool{}, slots: map[*Session]uint32{}}
	var err error
	q.unsubscribe, err = d.inbox.subscribe(subject.Offers(project, name), func(message *nats.Msg) {
		deployment, err := address.DeploymentIn(string(message.Data))
		if err == nil && (project == EveryProject || project == deployment.Project) {
			d.mu.Lock()
			defer d.mu.Unlock()
			q.offer(deployment)
		}
	})
	if err != nil {
		return nil, err
	}
	d.queues[key] = q
	return q, nil
}

func (q *queue) offer(deployment address.Deployment) {
	if !q.offered[deployment] {
		q.offered[deployment] = true
		q.offers = append(q.offers, deployment)
	}
	q.match()
}

func (q *queue) credit(s *Session, slots uint32) {
	if q.slots[s] == 0 && slots > 0 && !s.paused {
		q.idle = append(q.idle, s)
	}
	q.slots[s] += slots
	q.match()
}

// withdraw takes a session out of turn. It keeps its slots.
func (q *queue) withdraw(s *Session) {
	q.idle = slices.DeleteFunc(q.idle, func(other *Session) bool { return other == s })
}

// restore undoes withdraw.
func (q *queue) restore(s *Session) {
	if q.slots[s] > 0 {
		q.idle = append(q.idle, s)
		q.match()
	}
}

func (q *queue) remove(s *Session) {
	delete(q.slots, s)
	q.withdraw(s)
	if len(q.slots) == 0 {
		q.unsubscribe()
		delete(q.queues, q.scoped)
	}
}

func (q *queue) match() {
	for len(q.offers) > 0 && len(q.idle) > 0 {
		deployment, s := q.offers[0], q.idle[0]
		// An even share, so that one slow claim does not hold up the other offers.
		slots := max(1, q.slots[s]/uint32(len(q.offers)))
		q.offers, q.idle = q.offers[1:], q.idle[1:]
		delete(q.offered, deployment)
		if q.slots[s] -= slots; q.slots[s] > 0 {
			q.idle = append(q.idle, s)
		}
		s.claiming++
		go q.claim(deployment, s, slots)
	}
}

// claim has the owner record the claim, and only then hands the tasks out.
func (q *queue) claim(deployment address.Deployment, s *Session, slots uint32) {
	reply, err := q.replica.Submit(s.ctx, deployment, &enginev1.Input{Kind: &enginev1.Input_Claim{
		Claim: &enginev1.Claim{Agent: s.agent, Queue: q.name.Proto(), Slots: slots},
	}})
	if err != nil && s.ctx.Err() == nil && !errors.Is(err, fault.ErrNotFound) {
		q.log.Warn("cannot claim", "deployment", deployment.String(), "agent", s.agent.GetName(), "error", err)
	}
	for _, task := range reply.GetTasks() {
		s.deliver(task.GetId(), &agentv1.PullResponse{Kind: &agentv1.PullResponse_Task{Task: task}})
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	s.claiming--
	if _, connected := q.slots[s]; connected {
		q.credit(s, slots-uint32(len(reply.GetTasks())))
	}
	if reply.GetMore() {
		q.offer(deployment)
	}
}
