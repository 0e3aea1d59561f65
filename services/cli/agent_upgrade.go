package cli

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/digest"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
)

// restartPatience is how long an agent may be away while it changes its program.
const restartPatience = time.Minute

func (a *app) upgradeCommand() *cobra.Command {
	var binaries []string
	var all bool
	command := &cobra.Command{
		Use:   "upgrade [NAME...]",
		Short: "Have agents replace their program, while their scripts run on",
		RunE: func(command *cobra.Command, names []string) error {
			switch {
			case all == (len(names) > 0):
				return usagef("name the agents to upgrade, or give --all")
			case len(binaries) == 0:
				return usagef("give the new tutti-agent with --binary")
			}
			request := &fleetv1.UpgradeAgentsRequest{Project: a.project, Agents: names, Programs: map[string]string{}}
			paths := map[string]string{}
			for _, path := range binaries {
				architecture, sum, err := inspectProgram(path)
				if err != nil {
					return err
				}
				if request.GetPrograms()[architecture] != "" {
					return usagef("two of the binaries are for %s", architecture)
				}
				request.Programs[architecture], paths[sum] = sum, path
			}
			return a.withFleet(command, func(ctx context.Context, s *session) error { return a.upgrade(ctx, s, request, paths) })
		},
	}
	command.Flags().StringArrayVar(&binaries, "binary", nil, "the new tutti-agent's `FILE`; repeat it for each architecture")
	command.Flags().BoolVar(&all, "all", false, "upgrade every agent of the project")
	return command
}

func inspectProgram(path string) (architecture, sum string, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", "", err
	}
	if header, err := elf.NewFile(bytes.NewReader(data)); err == nil {
		architecture = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}[header.Machine]
	}
	if architecture == "" {
		return "", "", fmt.Errorf("%s is not a Linux program for amd64 or arm64", path)
	}
	return architecture, digest.Of(data), nil
}

// upgrade takes the path of each program by its digest.
func (a *app) upgrade(ctx context.Context, s *session, request *fleetv1.UpgradeAgentsRequest, paths map[string]string) error {
	open := func(path string) (fs.File, error) { return os.Open(path) }
	_, err := supplying(func() (*fleetv1.UpgradeAgentsResponse, error) { return call(ctx, s, client.UpgradeAgents, request) },
		func(digests []string) error { return a.upload(ctx, s, digests, paths, open) })
	if err != nil {
		return err
	}
	return a.awaitUpgrade(ctx, s, request.GetAgents())
}

// awaitUpgrade waits for the agents that are connected, or were a moment ago.
func (a *app) awaitUpgrade(ctx context.Context, s *session, names []string) error {
	present := map[string]time.Time{}
	agents, err := a.awaitAgents(ctx, s, names, func(agents []*fleetv1.AgentStatus) bool {
		done := true
		for _, agent := range agents {
			if agent.GetConnected() {
				present[agent.GetName()] = time.Now()
			}
			done = done && (agent.GetUpgradingTo() == "" || time.Since(present[agent.GetName()]) > restartPatience)
		}
		return done
	})
	revoked := func(agent *fleetv1.AgentStatus) bool {
		return agent.GetState() == fleetv1.AgentState_AGENT_STATE_REVOKED
	}
	for _, agent := range slices.DeleteFunc(agents, revoked) {
		switch name := agent.GetName(); {
		case agent.GetUpgradeFailure() != "":
			err = errors.Join(err, fmt.Errorf("the agent %q keeps its program: %s", name, agent.GetUpgradeFailure()))
		case agent.GetUpgradingTo() == "":
			a.narration().Sayf("The agent %q runs %s.", name, agent.GetVersion())
		case present[name].IsZero():
			a.narration().Sayf("The agent %q is not connected, and will upgrade when it is.", name)
		default:
			err = errors.Join(err, fmt.Errorf("the agent %q has not come back: see its log", name))
		}
	}
	return err
}
