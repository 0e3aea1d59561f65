package owner

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/tutti-tosca/tutti/pkg/address"
	clusterv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/cluster/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/subject"
)

// stepsPerMessage keeps a reminder or a change within NATS's payload limit.
const stepsPerMessage = 1000

var intents = map[enginev1.Halt]clusterv1.Intent{
	enginev1.Halt_HALT_UNSPECIFIED: clusterv1.Intent_INTENT_RUN,
	enginev1.Halt_HALT_CANCEL:      clusterv1.Intent_INTENT_STOP,
}

// announce repeats what the run wants of agents: its offers, and its claims of
// at least the given age. A younger one is probably still on its way.
func (o *owner) announce(ctx context.Context, age time.Duration) {
	d := o.view.Deployment
	if d == nil {
		return
	}
	o.offer(d.Offers())
	type claimant struct{ name, journal string }
	tasks := map[claimant][]*modelv1.TaskId{}
	for _, claim := range d.Claims() {
		if !isCall(claim) && (age == 0 || time.Since(claim.Since).Abs() >= age) {
			agent := claimant{claim.Agent.GetName(), claim.Agent.GetJournal()}
			tasks[agent] = append(tasks[agent], claim.Task)
		}
	}
	for agent, all := range tasks {
		o.wantAgent(agent.name)
		for some := range slices.Chunk(all, stepsPerMessage) {
			to := subject.Reminders(o.name.Project, agent.name)
			data, err := o.store.Pack(ctx, to, &clusterv1.Reminder{Journal: agent.journal, Tasks: some, Intent: intents[d.Halt()]})
			o.publish(to, data, err)
		}
	}
}

// offer needs no seal: it only prompts a claim, which the owner judges.
func (o *owner) offer(queues []address.Queue) {
	for _, queue := range queues {
		o.wantAgent(queue.Host)
		if queue != address.Providers {
			o.publish(subject.Offers(o.name.Project, queue), []byte(o.name.Tokens()), nil)
		}
	}
}

// OnWant has want told, every second, of each agent that an owner here has work for.
// It must not block. OnWant must be called before the replica owns anything.
func (r *Replica) OnWant(want func(address.Agent)) { r.want = want }

func (o *owner) wantAgent(name string) {
	if o.want != nil && name != "" {
		o.want(address.Agent{Project: o.name.Project, Name: name})
	}
}

func (o *owner) publishChange(summary *modelv1.Summary, changed []uint32) {
	for first := true; first || len(changed) > 0; first = false {
		change := &clusterv1.Change{Summary: summary}
		n := min(len(changed), stepsPerMessage)
		for _, index := range changed[:n] {
			step := o.view.Deployment.Step(index)
			change.Steps = append(change.Steps, &clusterv1.StepChange{Id: step.GetId(), State: step.GetState()})
		}
		changed = changed[n:]
		data, err := protojson.Marshal(change)
		o.publish(subject.Events(o.name), data, err)
	}
}

// publish only logs a failure. Offers and reminders are repeated, and those who
// follow changes can read the status.
func (o *owner) publish(to string, data []byte, err error) {
	if err == nil {
		err = o.conn.Publish(to, data)
	}
	if err != nil {
		o.log.Warn("cannot publish", "subject", to, "error", err)
	}
}
