package orchestrator_test

import (
	"errors"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// goOn reports a success, and offers its slot as one of a queue.
func (p puller) goOn(task *modelv1.Task, free address.Queue) *modelv1.Task {
	return must(p.agents.Report(p.Context(), &agentv1.ReportRequest{
		Agent: p.identity, Task: task.GetId(), Result: &modelv1.Result{Outcome: succeeded}, Free: free.Proto(),
	}))(p.T).GetNext()
}

func TestAReportClaimsTheNextTaskOnceAndALostOneIsRepeated(t *testing.T) {
	a := newCluster(t).replica(false)
	must(a.Deploy(t.Context(), request(t)))(t)
	agent := a.pull("journal", 1)
	first := agent.task(create)
	next := agent.goOn(first, address.OrchestratorPool)
	if next.GetStepId() != start {
		t.Fatalf("the report brought %q, want %s", next.GetStepId(), start)
	}
	if again := agent.goOn(first, address.OrchestratorPool); again != nil {
		t.Errorf("its repeat brought %s", again.GetStepId())
	}
	for !proto.Equal(agent.next().GetRepeat(), next) {
		continue
	}
}

func TestAReportClaimsNothingWithoutItsAgentsSession(t *testing.T) {
	a := newCluster(t).replica(false)
	must(a.Deploy(t.Context(), request(t)))(t)
	agent := a.pull("journal", 1)
	first := agent.task(create)
	agent.identity = &agentv1.Agent{Name: agent.identity.GetName(), Journal: "another"}
	if next := agent.goOn(first, address.OrchestratorPool); next != nil {
		t.Errorf("the report brought %s", next.GetStepId())
	}
}

func TestNotEvenATrustedAgentServesTheProvidersQueue(t *testing.T) {
	stream := must(newCluster(t).replica(true).agents.Pull(t.Context()))(t)
	hello := &agentv1.PullRequest{Agent: &agentv1.Agent{Name: "agent", Journal: "journal"}, Credits: []*agentv1.Credit{{Queue: address.Providers.Proto(), Slots: 1}}}
	if err := stream.Send(hello); err != nil {
		t.Fatal(err)
	}
	if _, err := stream.Recv(); !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("got %v, want a refusal", err)
	}
}
