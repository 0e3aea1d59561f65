//go:build e2e

package ssh_test

import (
	"os/exec"
	"runtime"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// pretendSystemd stands in for systemd, which does not run in an unprivileged container.
func (m *machine) pretendSystemd() {
	m.t.Helper()
	m.sh(`mkdir -p /run/systemd/system /etc/systemd/system; printf %s "$1" >/usr/bin/systemctl; chmod +x /usr/bin/systemctl`,
		harness.Read(m.t, "testdata/systemctl.sh"))
}

func TestDebianPackage(t *testing.T) {
	m := serve(t)
	harness.Need(t, "dpkg-deb")
	file := m.Path("agent.deb")
	if out, err := exec.Command("bash", harness.Path(t, "scripts/deb.sh"), "tutti-agent", harness.Binary(t, "tutti-agent"), runtime.GOARCH, "1.0", file).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	m.pretendSystemd()
	m.engine.Run("cp", file, m.engine.Name+":/agent.deb")
	m.sh("dpkg --install /agent.deb")
	m.expect("grep KillMode /usr/lib/systemd/system/tutti-agent.service; stat -c %a /var/lib/tutti-agent", "KillMode=process\n700")

	// As /etc/default/tutti-agent says to.
	token := m.server.JoinToken("--host", "box")
	m.sh(`echo "$1" >/var/lib/tutti-agent/join-token
		sed -i "s/^#TUTTI/TUTTI/; s/tutti.example.com:7440/$2/" /etc/default/tutti-agent
		systemctl enable --now tutti-agent`, token, m.server.Address)
	m.deploy("a", "box")

	m.sh("dpkg --purge tutti-agent")
	m.expect("find /usr/bin /etc/default /var/lib /usr/lib/systemd/system -name 'tutti*'", "")
	harness.Eventually(t, "the agent to end", func() bool { return len(m.processes("/usr/bin/tutti-agent")) == 0 })
}
