//go:build e2e

package ssh_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// served is a machine, and a server that it can reach.
type served struct {
	*machine
	server *harness.Server
}

func serve(t *testing.T) served {
	t.Helper()
	m := newMachine(t)
	m.Unpack("testdata/hosted.txtar", "hosted")
	return served{m, m.Serve()}
}

func (m served) install(arguments ...string) harness.Result {
	m.t.Helper()
	return m.server.Tutti(append([]string{"agent", "install"}, arguments...)...)
}

// deploy checks that a host's operations run on the machine, as root.
func (m served) deploy(name, host string) {
	m.t.Helper()
	harness.Eventually(m.t, host+" to enrol", func() bool { return strings.Contains(m.server.Tutti("inventory", "list").Stdout, host) })
	m.server.Tutti("deploy", "hosted", "--name", name, "--host", "server="+host).Exits(0)
	m.expect("tail -n 1 /hosted", name+" root")
}

// agent returns the process id of the machine's own agent.
func (m served) agent() string {
	m.t.Helper()
	return strings.Join(m.processes("/usr/local/bin/tutti-agent --"), " ")
}

func TestInstall(t *testing.T) {
	m := serve(t)
	m.install(m.login("deploy"), "-i", m.key, "--host-key", m.fingerprint()).Exits(0).Says(`"box"`, "has connected")
	m.deploy("a", "box")
	m.expect(`grep -rlas tutti-join[.] /var/lib/tutti-agent /proc/[0-9]*/cmdline /proc/[0-9]*/environ || true`, "")

	// The host key is known now, and the agent needs no change.
	first := m.agent()
	m.configure("root")
	m.install("box").Exits(0)
	if again := m.agent(); again != first || first == "" {
		t.Errorf("repeating the command turned the agent %q into %q", first, again)
	}
	m.sh(`kill -9 "$1"`, first)
	m.deploy("b", "box")

	m.install("box", "--label", "rack=1").Exits(1).Says("--replace")
	m.install("box", "--host", "other").Exits(1).Says("already has an agent")
	m.deploy("c", "box")
	m.server.Tutti("agent", "revoke", "box").Exits(0)
	m.install("box").Exits(0)
	m.deploy("d", "box")
	m.install("box", "--host", "other", "--replace").Exits(0)
	m.deploy("e", "other")
}

func TestHostKeys(t *testing.T) {
	m := serve(t)
	m.configure("root")
	stranger := harness.Read(t, m.SSHKey("stranger")+".pub")
	m.install("box").Exits(1).Says("is not known", m.fingerprint(), "--host-key")
	m.install("box", "--host-key", stranger).Exits(1).Says("not the one given")
	m.know(stranger)
	m.install("box").Exits(1).Says("has changed", "line 1 of")
	m.install("box", "--host-key", m.fingerprint()).Exits(1).Says("has changed")
	m.Write(".ssh/known_hosts", []byte("@revoked * "+m.hostKey("ed25519")+"\n"))
	m.install("box", "--host-key", m.fingerprint()).Exits(1).Says("revoked")
	m.expect("find /var/lib /usr/local/bin -name 'tutti*'", "")

	// The machine would rather show another kind of key than these.
	for _, kind := range []string{"ecdsa", "rsa"} {
		m.know(m.hostKey(kind))
		m.install(m.login("guest")).Exits(1).Says("sudo without a password")
	}
	m.Write(".ssh/known_hosts", []byte("@cert-authority [*]:"+m.port+" "+m.sh("cat /authority.pub")+"\n"))
	m.install(m.login("guest")).Exits(1).Says("sudo without a password")
}

func TestConfirmingAHostKey(t *testing.T) {
	m := serve(t)
	m.configure("root")
	answer := func(text string) (string, error) {
		terminal := exec.Command("script", "--quiet", "--return", "--command", `"$TUTTI" agent install box`, os.DevNull)
		terminal.Stdin = strings.NewReader(text)
		terminal.Env = []string{
			"TUTTI=" + harness.Binary(t, "tutti"), "HOME=" + m.Dir, "PATH=" + os.Getenv("PATH"),
			"TUTTI_SERVER=" + m.server.Address, "TUTTI_TOKEN=" + m.server.Token,
		}
		out, err := terminal.CombinedOutput()
		return string(out), err
	}
	if out, err := answer("n\n"); err == nil || !strings.Contains(out, m.fingerprint()) || !strings.Contains(out, "not confirmed") {
		t.Errorf("a no gave %v\n%s", err, out)
	}
	if out, err := answer("y\n"); err != nil {
		t.Errorf("a yes gave %v\n%s", err, out)
	}
	if known := m.Read(".ssh/known_hosts"); !strings.Contains(known, m.hostKey("ed25519")) {
		t.Errorf("known_hosts has %q", known)
	}
}

func TestSSHAgentJumpHostAndSystemd(t *testing.T) {
	m := serve(t)
	m.know(m.hostKey("ed25519"))
	m.install(m.login("root")).Exits(1).Says("cannot log in", "ssh-agent")

	folder, err := os.MkdirTemp("", "agent") // short enough for a socket
	harness.Check(t, err)
	defer os.RemoveAll(folder)
	socket := filepath.Join(folder, "socket")
	agent := exec.Command("ssh-agent", "-D", "-a", socket)
	harness.Check(t, agent.Start())
	defer func() { _, _ = agent.Process.Kill(), agent.Wait() }()
	harness.Eventually(t, "ssh-agent to take the key", func() bool {
		add := exec.Command("ssh-add", m.key)
		add.Env = []string{"SSH_AUTH_SOCK=" + socket}
		return add.Run() == nil
	})
	m.Setenv("SSH_AUTH_SOCK", socket)
	m.Write(".ssh/config", []byte("Host inner\n HostName "+machineAddress+"\n Port "+m.port+"\n ProxyJump "+m.login("guest")+"\n"))
	m.pretendSystemd()
	m.install("root@inner", "--host", "web").Exits(0)
	m.deploy("a", "web")
	m.expect("grep -c '^enable' /systemctl.log; grep KillMode /etc/systemd/system/tutti-agent.service", "1\nKillMode=process")
	if m.logins("guest") != 1 {
		t.Error("the connection did not go through the jump host")
	}
}

func TestAgentThatCannotConnect(t *testing.T) {
	m := serve(t)
	m.configure("root")
	m.know(m.hostKey("ed25519"))
	// The machine's own sshd answers there, and is no server.
	wrong := net.JoinHostPort(machineAddress, m.port)
	m.install("box", "--dial", wrong, "--wait", "5s").Exits(1).Says("did not connect", "level=", wrong)
	m.install("box").Exits(0)
	m.deploy("a", "box")
}

func TestCloudInit(t *testing.T) {
	m := serve(t)
	script := m.server.Tutti("agent", "cloud-init", "--host", "web", "--https", m.server.HTTPAddress).Exits(0).Stdout
	if !strings.HasPrefix(script, "#!/bin/sh\n") || len(script) > 16<<10 {
		t.Errorf("the user data has %d bytes, and begins %.20q", len(script), script)
	}
	const run = `printf %s "$1" >/user-data; chmod 700 /user-data; /user-data 2>&1 || echo failed`
	if out := m.sh(run, strings.ReplaceAll(script, ") digest='", ") digest='0")); !strings.Contains(out, "does not have the digest") {
		t.Errorf("with another digest, the script printed %q", out)
	}
	m.expect("ls /usr/local/bin", "")
	if out := m.sh(run, script); strings.Contains(out, "failed") {
		t.Fatalf("the script printed %q", out)
	}
	m.deploy("a", "web")
}

func TestAddressesOnAServer(t *testing.T) {
	m := serve(t)
	m.Unpack("testdata/addressed.txtar", "app")
	m.configure("deploy")
	m.know(m.hostKey("ed25519"))
	m.server.Agent("--pool", "orchestrator")
	m.install("box").Exits(0)
	own := m.agent()

	m.server.Tutti("deploy", "app", "--name", "app").Exits(0)
	m.expect("sort /journal", "app first root\napp second root")
	if listed := m.server.Tutti("inventory", "list").Exits(0).Says("box").Stdout; strings.Contains(listed, "ssh-") {
		t.Errorf("other deployments could bind a Compute node's agent:\n%s", listed)
	}
	m.server.Tutti("undeploy", "app").Exits(0)
	m.expectNoGuests()

	for name, agent := range m.server.Agents() {
		if strings.HasPrefix(name, "ssh-") != (agent.State == "revoked") {
			t.Errorf("%s is %s, and just the Compute nodes' agents should be revoked", name, agent.State)
		}
	}
	m.deploy("a", "box")
	if after := m.agent(); after != own {
		t.Errorf("the machine's own agent %q has become %q", own, after)
	}
}
