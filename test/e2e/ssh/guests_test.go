//go:build e2e

package ssh_test

import (
	"errors"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/uplink"
	"github.com/tutti-tosca/tutti/test/harness"
)

func TestOnlyTheStepsHolderInvitesItsGuest(t *testing.T) {
	t.Parallel()
	s, ctx := harness.New(t), t.Context()
	server := s.Serve()
	enrol := func(name, token string) *uplink.Uplink {
		link, err := uplink.Open(ctx, uplink.Config{
			File: filepath.Join(t.TempDir(), "credentials"), Name: name, Token: token, Servers: []string{server.Address}, Log: slog.New(slog.DiscardHandler),
		})
		harness.Check(t, err)
		t.Cleanup(link.Close)
		return link
	}
	join := func(name string, flags ...string) agentv1.AgentServiceClient {
		return enrol(name, server.JoinToken(append([]string{"--pool", "orchestrator"}, flags...)...)).Client()
	}
	holder, bystander := join("holder"), join("bystander")
	stream, err := holder.Pull(ctx)
	harness.Check(t, err)
	harness.Check(t, stream.Send(&agentv1.PullRequest{
		Agent: &agentv1.Agent{Name: "holder", Journal: "journal"}, Credits: []*agentv1.Credit{{Queue: address.OrchestratorPool.Proto(), Slots: 2}},
	}))
	s.Unpack("testdata/addressed.txtar", "app")
	server.Tutti("deploy", "app", "--name", "app", "--detach").Exits(0)
	tasks := map[string]*modelv1.Task{}
	for len(tasks) < 2 {
		response, err := stream.Recv()
		harness.Check(t, err)
		if task := response.GetTask(); task != nil {
			tasks[task.GetStepId()] = task
		}
	}
	install, script := tasks["assigned_0:Tutti.install_agent"], tasks["made_0:Standard.create"]

	invite := func(agent agentv1.AgentServiceClient, task *modelv1.Task) error {
		_, err := agent.InviteGuest(ctx, &agentv1.InviteGuestRequest{Task: task.GetId()})
		return err
	}
	_, dismissal := holder.DismissGuest(ctx, &agentv1.DismissGuestRequest{Task: install.GetId()})
	for what, err := range map[string]error{
		"another agent of the pool":      invite(bystander, install),
		"a namesake in another project":  invite(join("holder", "--project", "other"), install),
		"a step that installs no agent":  invite(holder, script),
		"a dismissal during the install": dismissal,
	} {
		if !errors.Is(err, fault.ErrForbidden) {
			t.Errorf("%s gave %v, want a refusal", what, err)
		}
	}

	invitation, err := holder.InviteGuest(ctx, &agentv1.InviteGuestRequest{Task: install.GetId()})
	harness.Check(t, err)
	binding := enrol("guest", invitation.GetToken()).Binding()
	if binding.GetHost() != install.GetInputs()["host"].GetText() || len(binding.GetPools()) > 0 {
		t.Errorf("the token is for %v", binding)
	}
}
