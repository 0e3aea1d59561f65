package dispatch

import (
	"cmp"
	"context"

	"github.com/tutti-tosca/tutti/pkg/address"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Finish has the owner record a task's result. Where the report offers the slot
// that has come free, it may return the next task for it, claimed in the same append.
func (d *Dispatcher) Finish(ctx context.Context, report *agentv1.ReportRequest) (next *modelv1.Task, err error) {
	name, err := address.ParseDeployment(report.GetTask().GetDeployment())
	if err != nil {
		return nil, err
	}
	finish := &enginev1.Finish{Task: report.GetTask(), Agent: report.GetAgent().GetName(), Result: report.GetResult()}
	if s := d.mayGoOn(name, report); s != nil {
		finish.Next = &enginev1.Claim{Agent: s.agent, Queue: report.GetFree(), Slots: 1}
	}
	reply, err := d.replica.Submit(ctx, name, &enginev1.Input{Kind: &enginev1.Input_Finish{Finish: finish}})
	if len(reply.GetTasks()) == 0 {
		return nil, err
	}
	// It does not count as delivered, for the answer may be lost while the session lasts.
	return reply.GetTasks()[0], nil
}

// mayGoOn returns the reporter's session if it takes tasks from the queue with the
// free slot, and no other deployment is waiting for its turn there.
func (d *Dispatcher) mayGoOn(deployment address.Deployment, report *agentv1.ReportRequest) *Session {
	d.mu.Lock()
	defer d.mu.Unlock()
	agent := report.GetAgent()
	s := cmp.Or(d.sessions[scoped[string]{deployment.Project, agent.GetName()}], d.sessions[scoped[string]{EveryProject, agent.GetName()}])
	if s == nil || s.paused || s.ctx.Err() != nil || s.agent.GetJournal() != agent.GetJournal() {
		return nil
	}
	q := s.queues[address.QueueOf(report.GetFree())]
	if q == nil || len(q.offers) > 1 || len(q.offers) == 1 && q.offers[0] != deployment {
		return nil
	}
	return s
}
