//go:build e2e

// Package ssh_test puts agents on machines, which are containers with a real sshd.
package ssh_test

import (
	"fmt"
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// machineAddress is on loopback, and is not the one that a template means this machine by.
const machineAddress = "127.0.0.2"

// machine is a container that shares the test's network. Root and "deploy", who
// has sudo, log in with the key, and so does "guest", who has not.
type machine struct {
	*harness.Sandbox
	t      *testing.T
	engine *harness.Engine
	port   string
	// key is the private key's file, which ssh would not find by itself.
	key string
}

const boot = `
mkdir -p /run/sshd
echo "$1" >/etc/ssh/keys
useradd -m -p '*' deploy && useradd -m -p '*' guest
echo 'deploy ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/deploy
echo "127.0.0.1 $(hostname)" >>/etc/hosts
ssh-keygen -q -t ed25519 -N '' -f /authority
ssh-keygen -q -s /authority -h -I box -n "${2%:*}" /etc/ssh/ssh_host_ed25519_key.pub
exec /usr/sbin/sshd -D -e -o HostCertificate=/etc/ssh/ssh_host_ed25519_key-cert.pub \
  -o "ListenAddress=$2" -o AuthorizedKeysFile=/etc/ssh/keys -o UsePAM=no`

func newMachine(t *testing.T) *machine {
	t.Helper()
	t.Parallel()
	image := harness.Image(t, "curl", "openssh-server", "sudo")
	m := &machine{t: t, engine: harness.Docker(t), Sandbox: harness.New(t)}
	m.key = m.SSHKey("key")
	listener, err := net.Listen("tcp", machineAddress+":0")
	harness.Check(t, err)
	at := listener.Addr().String()
	_, m.port, _ = net.SplitHostPort(at)
	harness.Check(t, listener.Close())
	m.engine.Run("run", "--detach", "--init", "--name", m.engine.Name, "--label", "test="+m.engine.Name, "--network", "host", "--hostname", "box",
		image, "sh", "-ec", boot, "sh", harness.Read(t, m.key+".pub"), at)
	t.Cleanup(func() { m.engine.Run("rm", "--force", m.engine.Name) })
	harness.Eventually(t, "sshd to listen", func() bool {
		conn, err := net.Dial("tcp", at)
		return err == nil && conn.Close() == nil
	})
	return m
}

// sh runs a script on the machine, and returns what it printed.
func (m *machine) sh(script string, arguments ...string) string {
	m.t.Helper()
	return m.engine.Run(append([]string{"exec", m.engine.Name, "sh", "-ec", script, "sh"}, arguments...)...)
}

func (m *machine) expect(script, want string) {
	m.t.Helper()
	if got := m.sh(script); got != want {
		m.t.Errorf("%s printed %q, want %q", script, got, want)
	}
}

func (m *machine) login(user string) string { return user + "@" + machineAddress + ":" + m.port }

// logins counts those of a user so far.
func (m *machine) logins(user string) int {
	m.t.Helper()
	log, err := exec.Command("docker", "logs", m.engine.Name).CombinedOutput()
	harness.Check(m.t, err)
	return strings.Count(string(log), "Accepted publickey for "+user)
}

func (m *machine) hostKey(kind string) string {
	m.t.Helper()
	return m.sh("cut -d' ' -f1,2 /etc/ssh/ssh_host_" + kind + "_key.pub")
}

func (m *machine) fingerprint() string {
	m.t.Helper()
	return strings.Fields(m.sh("ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub"))[1]
}

// know makes a key the only one that known_hosts has for the machine.
func (m *machine) know(key string) {
	m.t.Helper()
	m.Write(".ssh/known_hosts", fmt.Appendf(nil, "[%s]:%s %s\r\n", machineAddress, m.port, strings.TrimSpace(key)))
}

// configure has ~/.ssh/config say how to log in, at the address and under the alias "box".
func (m *machine) configure(user string) {
	m.t.Helper()
	m.Write(".ssh/config", fmt.Appendf(nil, "Host box %s\n HostName %[1]s\n Port %s\n User %s\n IdentityFile ~/key\n", machineAddress, m.port, user))
}

// processes returns the ids of those whose command line matches a pattern of grep's.
func (m *machine) processes(pattern string) []string {
	m.t.Helper()
	return strings.Fields(m.sh(`for p in /proc/[0-9]*; do ! tr '\0' ' ' 2>/dev/null <$p/cmdline | grep -q "^$1" || echo ${p#/proc/}; done`, pattern))
}

// expectNoGuests checks that no Compute node's agent has left anything.
func (m *machine) expectNoGuests() {
	m.t.Helper()
	m.expect("find /var/lib /usr/local/bin /run -maxdepth 1 -name 'tutti-agent-*'", "")
	harness.Eventually(m.t, "the agents to end", func() bool { return len(m.processes("[a-z /]*tutti-agent-ssh")) == 0 })
}
