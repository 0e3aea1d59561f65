package dispatch

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	clusterv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/cluster/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// memory is how long a session remembers a task that no owner reminds it of.
// Forgetting one too early costs only a repeat, which the agent recognises.
const memory = time.Minute

// Session is one agent's connection.
type Session struct {
	dispatcher *Dispatcher
	project    string
	agent      *enginev1.Claimant
	ctx        context.Context
	end        context.CancelFunc
	outbox     chan *agentv1.PullResponse
	// The dispatcher's lock guards queues, paused and claiming.
	queues   map[address.Queue]*queue
	paused   bool
	claiming int

	mu sync.Mutex
	// When each task that this session has delivered was last heard of.
	delivered map[address.Task]time.Time
	pruned    time.Time
}

func newSession(ctx context.Context, d *Dispatcher, project string, agent *enginev1.Claimant) *Session {
	ctx, end := context.WithCancel(ctx)
	return &Session{
		dispatcher: d, project: project, agent: agent, ctx: ctx, end: end, outbox: make(chan *agentv1.PullResponse),
		queues: map[address.Queue]*queue{}, delivered: map[address.Task]time.Time{},
	}
}

func (s *Session) key() scoped[string] { return scoped[string]{s.project, s.agent.GetName()} }

// Outbox carries what is to be sent to the agent.
func (s *Session) Outbox() <-chan *agentv1.PullResponse { return s.outbox }

// Done is closed when the session has ended.
func (s *Session) Done() <-chan struct{} { return s.ctx.Done() }

// Credit adds to the agent's free slots.
func (s *Session) Credit(credits []*agentv1.Credit) error {
	s.dispatcher.mu.Lock()
	defer s.dispatcher.mu.Unlock()
	if s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	for _, credit := range credits {
		name := address.QueueOf(credit.GetQueue())
		if name == (address.Queue{}) {
			return fault.Newf(fault.ErrInvalid, "a credit needs a host or a pool")
		}
		if err := address.CheckServable(name); err != nil {
			return err
		}
		q, err := s.dispatcher.queue(s.project, name)
		if err != nil {
			return err
		}
		s.queues[name] = q
		q.credit(s, credit.GetSlots())
	}
	return nil
}

// SetPaused stops or resumes the claiming of new tasks. Those that are claimed,
// or being claimed, still arrive, and credits are kept. For a session that is
// paused from the start, connect without credits and add them afterwards.
func (s *Session) SetPaused(paused bool) {
	s.dispatcher.mu.Lock()
	defer s.dispatcher.mu.Unlock()
	if s.paused == paused || s.ctx.Err() != nil {
		return
	}
	s.paused = paused
	for _, q := range s.queues {
		if paused {
			q.withdraw(s)
		} else {
			q.restore(s)
		}
	}
}

// Claiming reports whether a claim is on its way to an owner, and so perhaps not yet in the log.
func (s *Session) Claiming() bool {
	s.dispatcher.mu.Lock()
	defer s.dispatcher.mu.Unlock()
	return s.claiming > 0
}

func (s *Session) send(message *agentv1.PullResponse) {
	select {
	case s.outbox <- message:
	case <-s.ctx.Done():
	}
}

func (s *Session) deliver(id *modelv1.TaskId, message *agentv1.PullResponse) {
	s.mu.Lock()
	now := time.Now()
	s.delivered[address.TaskOf(id)] = now
	if now.Sub(s.pruned) > memory {
		maps.DeleteFunc(s.delivered, func(_ address.Task, heard time.Time) bool { return now.Sub(heard) > memory })
		s.pruned = now
	}
	s.mu.Unlock()
	s.send(message)
}

func (s *Session) wasDelivered(id *modelv1.TaskId) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, ok := s.delivered[address.TaskOf(id)]
	if ok {
		s.delivered[address.TaskOf(id)] = time.Now()
	}
	return ok
}

// remind brings the agent into line with the tasks that an owner holds it to.
func (s *Session) remind(message *nats.Msg) {
	if len(message.Data) == 0 {
		return // An owner is asking whether anybody listens.
	}
	var reminder clusterv1.Reminder
	err := s.dispatcher.store.Unpack(s.ctx, message.Subject, message.Data, &reminder)
	for _, id := range reminder.GetTasks() {
		switch {
		case err != nil:
		case reminder.GetJournal() != s.agent.GetJournal():
			// Only the agent can say which journal is its own now: this session may be one that it has left.
			s.send(&agentv1.PullResponse{Kind: &agentv1.PullResponse_Lost{Lost: id}})
		case reminder.GetIntent() == clusterv1.Intent_INTENT_STOP:
			s.send(&agentv1.PullResponse{Kind: &agentv1.PullResponse_Stop{Stop: id}})
		case reminder.GetIntent() == clusterv1.Intent_INTENT_RUN && !s.wasDelivered(id):
			err = s.repeat(id)
		}
	}
	if err != nil && s.ctx.Err() == nil {
		s.dispatcher.log.Warn("cannot remind an agent", "agent", s.agent.GetName(), "error", err)
	}
}

func (s *Session) repeat(id *modelv1.TaskId) error {
	reply, err := s.dispatcher.submit(s.ctx, id, &enginev1.Input{Kind: &enginev1.Input_Repeat{Repeat: &enginev1.Repeat{Task: id}}})
	for _, task := range reply.GetTasks() {
		s.deliver(id, &agentv1.PullResponse{Kind: &agentv1.PullResponse_Repeat{Repeat: task}})
	}
	return err
}
