//go:build e2e

package agents_test

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestEnrolAndDeploy(t *testing.T) {
	s, r := shop(t)
	server := s.Serve().Use()
	token := server.JoinToken("--host", "web", "--label", "zone=a")
	// As an editor on Windows saves it.
	agent := server.StartAgent("\ufeff" + token + "\r")
	if name := agent.AwaitConnection(); name != "web" {
		t.Errorf("the agent is named %q, and not after its host", name)
	}
	server.AwaitAgent("web", "connected")
	if web := server.Agents()["web"]; web.Version == "" || web.LastSeen == "" || web.Machine.Architecture != runtime.GOARCH {
		t.Errorf("the list has %+v", web)
	}
	s.Tutti("agent", "list").Exits(0).Says("web", "connected", "now")
	s.Tutti("inventory", "list", "--format", "json").Exits(0).Says(`"web"`, `"zone": "a"`)
	if output := s.Tutti("agent", "list", "--project", "other").Exits(0).Stdout; output != "" {
		t.Errorf("another project lists:\n%s", output)
	}
	secret := token[strings.LastIndex(token, ".")+1:]
	if strings.Contains(agent.Output()+server.Output()+s.Tutti("audit").Exits(0).Output(), secret) {
		t.Error("the join token is in a log")
	}

	agent.Kill()
	server.AwaitAgent("web", "disconnected")
	agent.Restart()
	deployOnWeb(s).Wait().Exits(0)
	r.Ran("create", "start")
}

func TestEnrolmentsThatAreRefused(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	server := s.Serve()
	token := server.JoinToken("--pool", "build", "--agents", "2")
	server.StartAgent(token, "--name", "one").AwaitConnection()
	server.StartAgent(token, "--name", "one").Wait().Exits(1).Says("is enrolled already")
	server.StartAgent(token, "--name", "two").AwaitConnection()
	server.StartAgent(token).Wait().Exits(1).Says("the join token has been used")
	server.StartAgent(server.JoinToken("--host", "late", "--ttl", "1ns")).Wait().Exits(1).Says("the join token has expired")
	server.StartAgent(server.Token).Wait().Exits(1).Says("of the wrong kind")
	server.StartAgent("").Wait().Exits(1).Says("has not enrolled")
	if agents := server.Agents(); len(agents) != 2 {
		t.Errorf("want two agents, got %v", agents)
	}

	server.Tutti("agent", "token").Exits(2).Says("--host")
	server.Tutti("agent", "token", "--host", "web", "--label", "zone").Exits(2).Says("KEY=VALUE")
	server.Tutti("agent", "revoke", "nobody").Exits(1).Says(`no agent "nobody"`)
	s.Tutti("agent", "list").Exits(2).Says("tutti serve")
}

func TestCertificatesRenewEvenAfterTheyHaveExpired(t *testing.T) {
	const life = 2 * time.Second
	s, r := shop(t)
	server := s.Serve("--agent-certificate-life", life.String()).Use()
	agent := server.Agent("--host", "web")
	// By the third renewal the first certificate has expired, so only a later one can connect.
	agent.Await(`(?s)(renewed the certificate.*){3}`)
	server.Restart()
	agent.Await(`(?s)(msg=connected.*){2}`)

	agent.Kill()
	off := time.Now()
	harness.Eventually(t, "the certificate to expire", func() bool { return time.Since(off) > life })
	agent.Restart()
	deployOnWeb(s).Wait().Exits(0)
	r.Ran("create", "start")
}

func TestAnAgentMovesToAReplicaThatItWasNeverGiven(t *testing.T) {
	s, r := shop(t)
	first, second := replicas(s)
	agent := first.Agent("--host", "web")
	second.AwaitAgent("web", "connected")
	harness.Eventually(t, "the agent to learn the other address", func() bool {
		return strings.Contains(harness.Read(t, filepath.Join(agent.StateDir, "credentials")), second.Address)
	})
	release := r.Hold("create")
	deploy := deployOnWeb(s)
	r.Await("begin create")
	first.Kill()
	release()
	deploy.Wait().Exits(0)
	r.Ran("create", "start")
	s.Tutti("logs", "shop").Exits(0).Says("create: end")
}
