package owner

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/address"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	"github.com/tutti-tosca/tutti/pkg/subject"
)

const (
	// grace is how long an agent has to connect again before a forced run goes on without it.
	grace = 10 * time.Second
	// probeTime is how long NATS has to say that nobody listens.
	probeTime = tick / 4
)

// abandonAbsent tells a forced run which of the agents that it waits for are gone.
func (o *owner) abandonAbsent(ctx context.Context) error {
	d := o.view.Deployment
	if !d.Forced() {
		o.absent = nil
		return nil
	}
	agents := map[string]bool{}
	queues := slices.DeleteFunc(d.Offers(), func(queue address.Queue) bool { return queue == address.Providers })
	var subjects []string
	for _, claim := range d.Claims() {
		if name := claim.Agent.GetName(); !isCall(claim) && !agents[name] {
			agents[name], subjects = true, append(subjects, subject.Reminders(o.name.Project, name))
		}
	}
	for _, queue := range queues {
		subjects = append(subjects, subject.Offers(o.name.Project, queue))
	}
	o.probe(ctx, subjects)

	gone := func(to string) bool {
		since, absent := o.absent[to]
		return absent && time.Since(since) >= grace
	}
	abandon := &enginev1.Abandon{}
	for name := range agents {
		if gone(subject.Reminders(o.name.Project, name)) {
			abandon.Agents = append(abandon.Agents, name)
		}
	}
	for _, queue := range queues {
		if gone(subject.Offers(o.name.Project, queue)) {
			abandon.Queues = append(abandon.Queues, queue.Proto())
		}
	}
	if len(abandon.GetAgents())+len(abandon.GetQueues()) == 0 {
		return nil
	}
	return o.handle(ctx, []*request{newRequest(&enginev1.Input{Kind: &enginev1.Input_Abandon{Abandon: abandon}})})
}

// probe notes since when each subject has had no subscriber. A replica subscribes
// for as long as an agent is connected to it, and ignores an empty message. NATS
// itself answers where there is none, so silence means that an agent is there.
func (o *owner) probe(ctx context.Context, subjects []string) {
	ctx, stop := context.WithTimeout(ctx, probeTime)
	defer stop()
	answers := make([]error, len(subjects))
	var probes sync.WaitGroup
	for i, to := range subjects {
		probes.Go(func() { _, answers[i] = o.conn.RequestWithContext(ctx, to, nil) })
	}
	probes.Wait()
	if o.absent == nil {
		o.absent = map[string]time.Time{}
	}
	for i, to := range subjects {
		if !errors.Is(answers[i], nats.ErrNoResponders) {
			delete(o.absent, to)
		} else if _, known := o.absent[to]; !known {
			o.absent[to] = time.Now()
		}
	}
}
