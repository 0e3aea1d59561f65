package harness

import (
	"fmt"
	"strings"
)

// Agent is a tutti-agent that enrols with a server.
type Agent struct {
	*Process
	StateDir string

	sandbox *Sandbox
}

// JoinToken returns what `tutti agent token` prints.
func (s *Server) JoinToken(flags ...string) string {
	s.sandbox.tb.Helper()
	return strings.TrimSpace(s.Tutti(append([]string{"agent", "token"}, flags...)...).Exits(0).Stdout)
}

// Agent enrols an agent with a token made with these flags, and waits until it has connected.
func (s *Server) Agent(tokenFlags ...string) *Agent {
	s.sandbox.tb.Helper()
	agent := s.StartAgent(s.JoinToken(tokenFlags...))
	agent.AwaitConnection()
	return agent
}

// StartAgent starts an agent with a state directory and a name of its own, unless the flags say otherwise.
func (s *Server) StartAgent(token string, flags ...string) *Agent {
	s.sandbox.tb.Helper()
	name := fmt.Sprint("agent-", len(s.sandbox.started))
	agent := &Agent{StateDir: s.sandbox.Mkdir(name), sandbox: s.sandbox}
	file := s.sandbox.Write(name+".token", []byte(token+"\n"))
	agent.start(append([]string{"--server", s.Address, "--name", name, "--join-token-file", file}, flags...))
	return agent
}

func (a *Agent) start(flags []string) {
	a.sandbox.tb.Helper()
	a.Process = a.sandbox.Start("tutti-agent", append([]string{"--state-dir", a.StateDir}, flags...)...)
}

// AwaitConnection waits until the agent's process has connected, and returns the agent's name.
func (a *Agent) AwaitConnection() string {
	a.sandbox.tb.Helper()
	return a.Await(`msg=connected agent=(.+)\n`)[1]
}

// Restart kills the agent if it runs, and starts it with its state directory and these flags alone.
func (a *Agent) Restart(flags ...string) {
	a.sandbox.tb.Helper()
	a.Kill()
	a.start(flags)
}

// ListedAgent is what suites read of `tutti agent list --format json`.
type ListedAgent struct {
	Name           string `json:"name"`
	State          string `json:"state"`
	Version        string `json:"version"`
	Program        string `json:"program"`
	LastSeen       string `json:"last_seen"`
	UpgradeFailure string `json:"upgrade_failure"`
	Machine        struct {
		Architecture string `json:"architecture"`
	} `json:"machine"`
}

// Agents returns what `tutti agent list` says, by name.
func (s *Server) Agents() map[string]ListedAgent {
	s.sandbox.tb.Helper()
	var list struct{ Agents []ListedAgent }
	s.Tutti("agent", "list", "--format", "json").Exits(0).Decode(&list)
	agents := map[string]ListedAgent{}
	for _, agent := range list.Agents {
		agents[agent.Name] = agent
	}
	return agents
}

// AwaitAgent waits until an agent is listed in a state, such as "disconnected".
func (s *Server) AwaitAgent(name, state string) {
	s.sandbox.tb.Helper()
	Eventually(s.sandbox.tb, name+" to be "+state, func() bool { return s.Agents()[name].State == state })
}
