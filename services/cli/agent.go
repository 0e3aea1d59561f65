package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

// agentPoll is how often a command that waits for agents asks about them.
const agentPoll = 250 * time.Millisecond

func (a *app) agentCommand() *cobra.Command {
	return a.withServerVerbs("agent", "Install, enrol, list, drain, upgrade and revoke a server's agents",
		a.installAgentCommand(), a.cloudInitCommand(), a.joinTokenCommand(), a.listAgentsCommand(),
		a.drainCommand(), a.undrainCommand(), a.upgradeCommand(), a.revokeAgentCommand())
}

// withFleet is withSession for a command that makes no sense embedded, where no agent can enrol.
func (a *app) withFleet(command *cobra.Command, use func(context.Context, *session) error) error {
	if a.server == "" {
		return usagef("agents enrol with a server: start one with `tutti serve`, and give --server or %s", serverVariable)
	}
	return a.withSession(command, use)
}

func (a *app) joinTokenCommand() *cobra.Command {
	var serving bindingFlags
	var ttl time.Duration
	var admits uint32
	command := &cobra.Command{
		Use:   "token",
		Short: "Print a join token, with which an agent enrols for a host or for pools",
		RunE: func(command *cobra.Command, _ []string) error {
			if err := serving.parseServing(); err != nil {
				return err
			}
			if admits == 0 {
				return usagef("--agents must be at least 1")
			}
			request := &fleetv1.InviteAgentRequest{Project: a.project, Binding: &serving.binding, Ttl: durationpb.New(ttl), Admits: admits}
			return a.withFleet(command, func(ctx context.Context, s *session) error {
				response, err := call(ctx, s, client.InviteAgent, request)
				if err != nil {
					return err
				}
				a.document["token"], a.document["expires"] = response.GetToken(), response.GetExpires().AsTime()
				a.resultf("%s", response.GetToken())
				return nil
			})
		},
	}
	serving.register(command)
	flags := command.Flags()
	flags.DurationVar(&ttl, "ttl", 15*time.Minute, "how long the token can be used")
	flags.Uint32Var(&admits, "agents", 1, "how many agents may enrol with a token for pools")
	return command
}

func (a *app) listAgentsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the agents, with their state and version, and when they were last seen",
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withFleet(command, func(ctx context.Context, s *session) error {
				agents, err := a.awaitAgents(ctx, s, nil, func([]*fleetv1.AgentStatus) bool { return true })
				if err == nil {
					showList(a, "agents", agents, "No agent has enrolled. See 'tutti agent token --help'.", a.stdout.Agents)
				}
				return err
			})
		},
	}
}

// awaitAgents asks about agents until they are as wanted, and puts them in the document.
func (a *app) awaitAgents(ctx context.Context, s *session, names []string, done func([]*fleetv1.AgentStatus) bool) ([]*fleetv1.AgentStatus, error) {
	for {
		response, err := call(ctx, s, client.ListAgents, &fleetv1.ListAgentsRequest{Project: a.project, Agents: names})
		if err != nil {
			return nil, err
		}
		if agents := response.GetAgents(); done(agents) {
			a.document["agents"] = exportedAll(a, agents)
			return agents, nil
		}
		if !pause.For(ctx, agentPoll) {
			return nil, ctx.Err()
		}
	}
}

func (a *app) drainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "drain NAME",
		Short: "Give an agent no new operations, and wait for those that it runs",
		RunE: func(command *cobra.Command, args []string) error {
			return a.withFleet(command, func(ctx context.Context, s *session) error { return a.drain(ctx, s, args[0]) })
		},
	}
}

func (a *app) drain(ctx context.Context, s *session, name string) error {
	if _, err := call(ctx, s, client.DrainAgent, &fleetv1.DrainAgentRequest{Project: a.project, Agent: name}); err != nil {
		return err
	}
	var told uint32
	agents, err := a.awaitAgents(ctx, s, []string{name}, func(agents []*fleetv1.AgentStatus) bool {
		if running := agents[0].GetRunning(); running > 0 && running != told {
			told = running
			a.narration().Sayf("Waiting for %s on %q.", view.Count(int(running), "operation"), name)
		}
		return agents[0].GetState() != fleetv1.AgentState_AGENT_STATE_DRAINING
	})
	if err != nil {
		return err
	}
	if agents[0].GetState() != fleetv1.AgentState_AGENT_STATE_DRAINED {
		return fmt.Errorf("the agent %q was undrained or revoked meanwhile", name)
	}
	a.narration().Sayf("The agent %q is drained.", name)
	return nil
}

func (a *app) undrainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "undrain NAME",
		Short: "Let a drained agent take operations again",
		RunE: func(command *cobra.Command, args []string) error {
			return a.withFleet(command, func(ctx context.Context, s *session) error {
				_, err := call(ctx, s, client.UndrainAgent, &fleetv1.UndrainAgentRequest{Project: a.project, Agent: args[0]})
				if err == nil {
					a.document["undrained"] = args[0]
					a.narration().Sayf("The agent %q takes operations again.", args[0])
				}
				return err
			})
		},
	}
}

func (a *app) revokeAgentCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "revoke NAME",
		Short: "Shut an agent out for good; the operations that it runs become unknown",
		RunE: func(command *cobra.Command, args []string) error {
			return a.withFleet(command, func(ctx context.Context, s *session) error {
				_, err := call(ctx, s, client.RevokeAgent, &fleetv1.RevokeAgentRequest{Project: a.project, Agent: args[0]})
				if err == nil {
					a.document["revoked"] = args[0]
					a.narration().Sayf("Revoked the agent %q.", args[0])
				}
				return err
			})
		},
	}
}
