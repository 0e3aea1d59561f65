// Package dispatch matches the free slots of the agents that are connected to
// this replica with the steps that owners offer. It keeps nothing that matters:
// owners repeat their offers and reminders.
package dispatch

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	clusterv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/cluster/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/owner"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/subject"
)

// EveryProject is the project of an agent that serves them all, as the embedded one does.
const EveryProject = ""

// promptGap keeps a fleet that connects all at once from having every offer repeated for each agent.
const promptGap = 100 * time.Millisecond

// scoped is a name within a project.
type scoped[Name comparable] struct {
	project string
	name    Name
}

// Dispatcher is safe for concurrent use.
type Dispatcher struct {
	replica *owner.Replica
	store   *store.Store
	inbox   *inbox
	log     *slog.Logger

	mu       sync.Mutex
	sessions map[scoped[string]]*Session
	queues   map[scoped[address.Queue]]*queue
	// prompted is the time of the latest prompt, which may be still to come.
	prompted time.Time
}

// New returns a dispatcher with no agents.
func New(replica *owner.Replica, s *store.Store, conn *nats.Conn, log *slog.Logger) *Dispatcher {
	return &Dispatcher{
		replica: replica, store: s, inbox: newInbox(conn), log: log,
		sessions: map[scoped[string]]*Session{}, queues: map[scoped[address.Queue]]*queue{},
	}
}

// Connect opens an agent's session, which lasts until ctx ends or the same agent
// connects again. The agent is offered only the steps of its project.
func (d *Dispatcher) Connect(ctx context.Context, project string, agent *agentv1.Agent, credits []*agentv1.Credit) (*Session, error) {
	if agent.GetName() == "" || agent.GetJournal() == "" {
		return nil, fault.Newf(fault.ErrInvalid, "an agent needs a name and a journal")
	}
	s := newSession(ctx, d, project, &enginev1.Claimant{Name: agent.GetName(), Journal: agent.GetJournal()})
	if err := d.register(s); err != nil {
		s.end()
		return nil, err
	}
	unsubscribe, err := d.inbox.subscribe(subject.Reminders(project, agent.GetName()), func(message *nats.Msg) { go s.remind(message) })
	if err != nil {
		s.end()
		return nil, err
	}
	context.AfterFunc(s.ctx, unsubscribe)
	if err := s.Credit(credits); err != nil {
		s.end()
		return nil, err
	}
	d.prompt()
	return s, nil
}

// prompt has the owners repeat their offers and reminders soon, for a newcomer's sake.
func (d *Dispatcher) prompt() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if now := time.Now(); d.prompted.Before(now) {
		pause := max(0, d.prompted.Add(promptGap).Sub(now))
		d.prompted = now.Add(pause)
		time.AfterFunc(pause, d.replica.Prompt)
	}
}

func (d *Dispatcher) register(s *Session) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	name := s.agent.GetName()
	if earlier := d.namesake(s); earlier != nil {
		if earlier.project != s.project || earlier.agent.GetJournal() != s.agent.GetJournal() {
			// Each would take the other's tasks for ones that it had forgotten.
			return fault.Newf(fault.ErrRefused, "another agent is connected under the name %q", name)
		}
		earlier.end()
	}
	d.sessions[s.key()] = s
	context.AfterFunc(s.ctx, func() { d.unregister(s) })
	return nil
}

// namesake finds a live session that would get the same reminders as s.
func (d *Dispatcher) namesake(s *Session) *Session {
	name := s.agent.GetName()
	rivals := []*Session{d.sessions[s.key()], d.sessions[scoped[string]{EveryProject, name}]}
	if s.project == EveryProject {
		rivals = slices.Collect(maps.Values(d.sessions))
	}
	for _, other := range rivals {
		if other != nil && other.agent.GetName() == name && other.ctx.Err() == nil {
			return other
		}
	}
	return nil
}

func (d *Dispatcher) unregister(s *Session) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.sessions[s.key()] == s {
		delete(d.sessions, s.key())
	}
	for _, q := range s.queues {
		q.remove(s)
	}
}

// Connected counts the agents that have a session here.
func (d *Dispatcher) Connected() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.sessions)
}

// submit hands an input to the owner of a task's deployment.
func (d *Dispatcher) submit(ctx context.Context, task *modelv1.TaskId, input *enginev1.Input) (*clusterv1.Reply, error) {
	name, err := address.ParseDeployment(task.GetDeployment())
	if err != nil {
		return nil, err
	}
	return d.replica.Submit(ctx, name, input)
}
