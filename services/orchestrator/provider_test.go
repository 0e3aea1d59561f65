package orchestrator_test

import (
	"errors"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
)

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
