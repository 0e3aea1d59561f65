package dispatch

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	clusterv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/cluster/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/subject"
)

// standInTime is how long a replica answers for an agent that it has learnt is revoked.
// Owners repeat their reminders every second, and a replica that starts learns of it anew.
const standInTime = 10 * time.Minute

// StandIn takes a revoked agent's reminders, and ends its tasks as unknown, for as long as
// isRevoked says so of its name. It works in the background, until ctx ends at the latest.
func (d *Dispatcher) StandIn(ctx context.Context, agent address.Agent, isRevoked func(context.Context, address.Agent) (bool, error)) {
	ctx, cancel := context.WithTimeout(ctx, standInTime)
	subscription, err := d.inbox.conn.Subscribe(subject.Reminders(agent.Project, agent.Name), func(message *nats.Msg) {
		revoked, err := isRevoked(ctx, agent)
		switch {
		case err != nil:
		case !revoked:
			cancel() // The name has a new holder, which answers for itself.
		case len(message.Data) > 0:
			err = d.giveUp(ctx, agent, message)
		}
		if err != nil && ctx.Err() == nil {
			d.log.Warn("cannot end a revoked agent's tasks", "agent", agent.Name, "error", err)
		}
	})
	if err != nil {
		cancel()
		d.log.Warn("cannot follow a revoked agent's tasks", "agent", agent.Name, "error", err)
		return
	}
	context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
}

func (d *Dispatcher) giveUp(ctx context.Context, agent address.Agent, message *nats.Msg) error {
	var reminder clusterv1.Reminder
	if err := d.store.Unpack(ctx, message.Subject, message.Data, &reminder); err != nil {
		return err
	}
	result := &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_UNKNOWN, Cause: "the agent was revoked, and the script may still run"}
	for _, task := range reminder.GetTasks() {
		finish := &enginev1.Input{Kind: &enginev1.Input_Finish{Finish: &enginev1.Finish{Task: task, Agent: agent.Name, Result: result}}}
		if _, err := d.submit(ctx, task, finish); fault.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
