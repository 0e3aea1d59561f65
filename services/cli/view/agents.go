package view

import (
	"strings"

	"github.com/tutti-tosca/tutti/pkg/export"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
)

// Agents prints a table of agents.
func (s *Screen) Agents(agents []*fleetv1.AgentStatus) {
	rows := [][]cell{heading("NAME", "STATE", "SERVES", "VERSION", "LAST SEEN")}
	for _, agent := range agents {
		version, seen := cell{plain, agent.GetVersion()}, "now"
		switch {
		case agent.GetUpgradingTo() != "":
			version = cell{busy, agent.GetVersion() + " (upgrade pending)"}
		case agent.GetUpgradeFailure() != "":
			version = cell{bad, agent.GetVersion() + " (upgrade failed)"}
		}
		if !agent.GetConnected() {
			seen = ago(agent.GetLastSeen())
		}
		rows = append(rows, []cell{
			{plain, agent.GetName()},
			{agentTone(agent.GetState()), export.Name(agent.GetState())},
			{plain, served(agent.GetBinding())},
			version,
			{plain, seen},
		})
	}
	s.table(rows)
}

func agentTone(state fleetv1.AgentState) tone {
	switch state {
	case fleetv1.AgentState_AGENT_STATE_CONNECTED:
		return good
	case fleetv1.AgentState_AGENT_STATE_DISCONNECTED:
		return bad
	case fleetv1.AgentState_AGENT_STATE_REVOKED:
		return faint
	default:
		return caution
	}
}

func served(binding *fleetv1.Binding) string {
	var queues []string
	if binding.GetHost() != "" {
		queues = append(queues, "host")
	}
	if runtime := binding.GetRuntime(); runtime != "" {
		queues = append(queues, "runtime "+runtime)
	}
	for _, pool := range binding.GetPools() {
		queues = append(queues, "pool "+pool)
	}
	return strings.Join(queues, ", ")
}
