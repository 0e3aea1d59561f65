//go:build e2e

package laptop_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// deploySiblings checks the deployment from outside, and returns the id of its machine and its public port.
func deploySiblings(t *testing.T, s *harness.Sandbox, engine *harness.Engine) (string, netip.AddrPort) {
	t.Helper()
	image := harness.Image(t)
	s.Unpack("testdata/siblings.txtar", "siblings")
	s.Tutti("provider", "add", "laptop", "--type", "docker", "--set", "public_ports=free").Exits(0)
	s.Tutti("deploy", "siblings", "--name", engine.Name, "--compute", "laptop", "--compute-image", image, "-i", "image="+image).Exits(0)
	outputs := s.Outputs(engine.Name)
	text := func(name string) string { return fmt.Sprint(outputs[name]) }
	if text("caller") != "hello hello" || text("program") != "hello hello" {
		t.Errorf("the scripts recorded %v", outputs)
	}
	public := netip.MustParseAddrPort(text("public"))
	if admitted, other := ask("tcp", "127.0.0.2", public), ask("tcp", "127.0.0.3", public); admitted != "hello" || other != "" {
		t.Errorf("the rule's source heard %q, and another %q", admitted, other)
	}
	if got := engine.Run("port", text("greeter")); strings.Contains(got, "\n") || !strings.Contains(got, "-> "+text("gateway")+":") {
		t.Errorf("the engine publishes %q, want only the gateway's port", got)
	}
	machine := engine.Run("ps", "--quiet", "--filter", "label=tutti.deployment="+engine.Name, "--filter", "label=tutti.node=server_0")
	if got := engine.Run("inspect", "--format", `{{range .Mounts}}{{if eq .Destination "/data"}}{{.Name}}{{end}}{{end}}`, machine); got != text("volume") {
		t.Errorf("the machine has %q at /data, want %q", got, text("volume"))
	}
	return machine, public
}

func TestSiblingsBehaveAsOnAVM(t *testing.T) {
	t.Parallel()
	engine, s := harness.Docker(t), harness.New(t)
	machine, public := deploySiblings(t, s, engine)
	// The machine must still be there to restart.
	s.Tutti("update", engine.Name, "--compute", "laptop", "--compute-image", absentImage(t), "--allow-replace").Exits(1).Says(`cannot make node "server"`, "cannot pull it")
	engine.Run("restart", machine)
	harness.Eventually(t, "an answer after a restart", func() bool { return ask("tcp", "127.0.0.2", public) == "hello" })

	engine.Run("rm", "--force", machine)
	s.Tutti("heal", engine.Name, "server").Exits(0)
	public = netip.MustParseAddrPort(fmt.Sprint(s.Outputs(engine.Name)["public"]))
	harness.Eventually(t, "an answer after healing", func() bool { return ask("tcp", "127.0.0.2", public) == "hello" })
	s.Tutti("undeploy", engine.Name).Exits(0)
}

func TestOnAServer(t *testing.T) {
	t.Parallel()
	engine, s := harness.Docker(t), harness.New(t)
	// Containers cannot reach this machine's loopback.
	gateway := engine.Run("run", "--rm", harness.Image(t), "perl", "-lane", `print join ".", reverse map hex, unpack "(A2)4", $F[2] if $F[1] eq "00000000"`, "/proc/net/route")
	s.Serve("--listen", gateway+":0").Use()
	deploySiblings(t, s, engine)
	s.Tutti("undeploy", engine.Name).Exits(0)
}
