//go:build e2e

package agents_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// sharedWithNobody returns a sandbox with the shop, which any user can enter.
func sharedWithNobody(t *testing.T) *harness.Sandbox {
	t.Helper()
	if os.Geteuid() != 0 {
		harness.Missing(t, "root")
	}
	t.Parallel()
	s := harness.New(t)
	s.Unpack("testdata/shop.txtar", "shop")
	harness.Check(t, os.Chmod(filepath.Dir(s.Dir), 0o755))
	harness.Check(t, os.Chmod(s.Dir, 0o755))
	return s
}

func TestScriptsRunAsTheUserThatIsAskedFor(t *testing.T) {
	s := sharedWithNobody(t)
	server := s.Serve().Use()
	s.Setenv("TUTTI_AGENT_USER", "nobody")
	_, program := startOwnCopy(t, s, server, "--host-lock", "host.lock")
	deployOnWeb(s).Wait().Exits(0)
	s.Tutti("logs", "shop").Exits(0).Says("running as nobody")

	newer := s.Write("newer", []byte(harness.Read(t, program)+"newer"))
	s.Tutti("agent", "upgrade", "web", "--binary", newer).Exits(1).Says("cannot write beside the program")
}

func TestAKeeperOfRootsRunsNothingForTheNextUser(t *testing.T) {
	s := sharedWithNobody(t)
	const daemon = `(while [ -e "$hold" ]; do sleep 0.1; done) &`
	s.Write("shop/create.sh", fmt.Appendf(nil, "hold=%q; %s", s.Write("daemon", nil), daemon))
	r := s.Record("shop")
	server := s.Serve().Use()
	agent, program := startOwnCopy(t, s, server)
	release := r.Hold("start")
	deploy := deployOnWeb(s)
	r.Await("begin start")
	agent.Kill()

	asNobody := func() *harness.Process { return s.StartProgram(program, "--state-dir", "state", "--user", "nobody") }
	asNobody().Wait().Exits(1).Says("a script is still running")
	release()
	// As systemd does.
	harness.Eventually(t, "the agent to start", func() bool {
		if !agent.Running() {
			agent = asNobody()
		}
		return strings.Contains(agent.Output(), "msg=connected")
	})
	deploy.Wait().Exits(0)

	s.Unpack("testdata/shop.txtar", "later")
	s.Tutti("deploy", "later", "--name", "later", "--host", "server=web").Exits(0)
	s.Tutti("logs", "later").Exits(0).Says("running as nobody")
	harness.Check(t, os.Remove(s.Path("daemon")))
}
