package orchestrator

import (
	"context"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/address"
	clusterv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/cluster/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/subject"
)

// standInTime is how long a replica answers for an agent that it has learnt is revoked.
// Owners repeat their reminders every second, and a replica that starts learns of it anew.
const standInTime = 10 * time.Minute

// standIn takes the reminders of revoked agents, and ends their tasks as unknown.
type standIn struct {
	service *Service
	log     *slog.Logger
}

// answerFor works in the background, until ctx ends at the latest.
func (s standIn) answerFor(ctx context.Context, agent address.Agent) {
	ctx, cancel := context.WithTimeout(ctx, standInTime)
	subscription, err := s.service.conn.Subscribe(subject.Reminders(agent.Project, agent.Name), func(message *nats.Msg) {
		revoked, err := s.service.fleet.IsRevoked(ctx, agent)
		switch {
		case err != nil:
		case !revoked:
			cancel() // The name has a new holder, which answers for itself.
		case len(message.Data) > 0:
			err = s.giveUp(ctx, agent, message)
		}
		if err != nil && ctx.Err() == nil {
			s.log.Warn("cannot end a revoked agent's tasks", "agent", agent.Name, "error", err)
		}
	})
	if err != nil {
		cancel()
		s.log.Warn("cannot follow a revoked agent's tasks", "agent", agent.Name, "error", err)
		return
	}
	context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
}

func (s standIn) giveUp(ctx context.Context, agent address.Agent, message *nats.Msg) error {
	var reminder clusterv1.Reminder
	if err := s.service.store.Unpack(ctx, message.Subject, message.Data, &reminder); err != nil {
		return err
	}
	result := &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_UNKNOWN, Cause: "the agent was revoked, and the script may still run"}
	for _, task := range reminder.GetTasks() {
		finish := &enginev1.Input{Kind: &enginev1.Input_Finish{Finish: &enginev1.Finish{Task: task, Agent: agent.Name, Result: result}}}
		if _, err := s.service.submit(ctx, task.GetDeployment(), finish); ignoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
