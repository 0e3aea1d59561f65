//go:build e2e

package cluster

import (
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/test/harness"
)

const (
	// servers are the orchestrators, as containers reach them.
	servers = "orchestrator-1:7440,orchestrator-2:7440,orchestrator-3:7440"

	// bootAgent does what systemd would.
	bootAgent = `while :; do /tutti-agent --server "$1" --join-token-file /join-token; sleep 0.1; done`
	// bootSSH leaves the agent to `tutti agent install`, and starts it again after a crash.
	bootSSH = `
mkdir -p /run/sshd
echo "$1" >/etc/ssh/keys
[ ! -e /var/lib/tutti-agent/supervise ] || sh /var/lib/tutti-agent/supervise &
tail -F /var/lib/tutti-agent/log 2>/dev/null &
exec /usr/sbin/sshd -D -e -o AuthorizedKeysFile=/etc/ssh/keys -o UsePAM=no`
	// endAgent finds the agent by its first flag, which neither its keeper nor its supervisor has.
	endAgent = `
for process in /proc/[0-9]*; do
  mapfile -d '' -t words <"$process/cmdline" || continue
  [[ ${words[0]} == */tutti-agent && ${words[1]} == --* ]] && kill -9 "${process#/proc/}" && exit
done
exit 1`
)

// startHosts starts two hosts whose agents enrol by themselves, and one that has only sshd.
func (s *stack) startHosts() {
	image := harness.Image(s.t, "curl", "openssh-server", "sudo")
	for _, name := range []string{"host1", "host2"} {
		token, err := s.user().tutti(s.t.Context(), "agent", "token", "--host", name)
		harness.Check(s.t, err)
		s.startHost(name, "--volume", harness.Binary(s.t, "tutti-agent")+":/tutti-agent:ro",
			"--volume", s.Write(name+".token", token)+":/join-token:ro", image, "sh", "-c", bootAgent, "sh", servers)
	}

	key := filepath.Join(s.Dir, "key")
	harness.Check(s.t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
	host := s.startHost("host3", image, "sh", "-c", bootSSH, "sh", harness.Read(s.t, key+".pub"))
	harness.Eventually(s.t, "sshd to listen", func() bool {
		conn, err := net.DialTimeout("tcp", host.ip+":22", time.Second)
		return err == nil && conn.Close() == nil
	})
	hostKey := s.docker.Run("exec", host.id, "cat", "/etc/ssh/ssh_host_ed25519_key.pub")
	_, err := s.user().tutti(s.t.Context(), "agent", "install", "root@"+host.ip, "--identity", key, "--host-key", hostKey, "--dial", servers)
	harness.Check(s.t, err)

	harness.Eventually(s.t, "three hosts in the inventory", func() bool {
		out, _ := s.user().tutti(s.t.Context(), "inventory", "list")
		return strings.Contains(string(out), "host1") && strings.Contains(string(out), "host2") && strings.Contains(string(out), "host3")
	})
}

func (s *stack) startHost(name string, arguments ...string) *container {
	id := s.docker.Run(append([]string{
		"run", "--detach", "--init", "--hostname", name, "--label", "test=" + s.docker.Name, "--network", s.docker.Name + "_default",
		"--volume", filepath.Dir(string(s.records)) + ":/records",
	}, arguments...)...)
	s.t.Cleanup(func() { s.docker.Run("rm", "--force", id) })
	return s.add(agent, name, id)
}
