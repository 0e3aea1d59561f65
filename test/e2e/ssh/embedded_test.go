//go:build e2e

package ssh_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func addressed(t *testing.T) *machine {
	t.Helper()
	m := newMachine(t)
	m.Unpack("testdata/addressed.txtar", "app")
	m.configure("deploy")
	m.know(m.hostKey("ed25519"))
	return m
}

func (m *machine) awaitScript() {
	m.t.Helper()
	harness.Eventually(m.t, "a script to begin", func() bool { return m.sh("cat /journal 2>/dev/null || true") != "" })
}

func TestDeploymentsShareAMachine(t *testing.T) {
	m := addressed(t)
	other := m.Start("tutti", "deploy", "app", "--name", "b")
	m.Tutti("deploy", "app", "--name", "a").Exits(0)
	other.Wait().Exits(0)
	m.expect("sort /journal", "a first root\na second root\nb first root\nb second root")
	if got := m.Outputs("a")["made"]; got != machineAddress {
		t.Errorf("the address that create gave has become %v", got)
	}

	before := m.logins("deploy")
	m.Tutti("list").Exits(0)
	if after := m.logins("deploy"); after != before {
		t.Errorf("tutti list took the logins from %d to %d", before, after)
	}

	m.Tutti("undeploy", "a").Exits(0)
	m.Tutti("undeploy", "b").Exits(0)
	m.expect("wc -l </journal", "8")
	m.expectNoGuests()
}

func TestResumeAfterKill(t *testing.T) {
	m := addressed(t)
	m.sh("touch /hold")
	first := m.Start("tutti", "deploy", "app", "--name", "a")
	m.awaitScript()
	first.Kill()
	m.sh("rm /hold")
	m.Tutti("resume", "a").Exits(0)
	m.expect("sort /journal", "a first root\na second root")
	m.Tutti("undeploy", "a").Exits(0)
	m.expectNoGuests()
}

func TestTunnelAndAgentComeBack(t *testing.T) {
	m := newMachine(t)
	m.Unpack("testdata/credential.txtar", "app")
	m.Write("app/work.sh", []byte("echo begun >>/journal; while [ -e /hold ]; do sleep 0.1; done"))
	m.sh("touch /hold")
	deploy := m.Start("tutti", "deploy", "app", "--name", "a", "--inputs", m.inputs(m.fingerprint()))
	m.awaitScript()
	agent, tunnel := m.processes("/usr/local/bin/tutti-agent-[^ ]* --"), m.processes("sshd[a-z-]*: deploy")
	if len(agent) != 1 || len(tunnel) == 0 {
		t.Fatalf("found the agents %v and the connections %v", agent, tunnel)
	}
	m.sh(`kill -9 "$@" || true; rm /hold`, append(agent, tunnel...)...)
	deploy.Wait().Exits(0)
	m.expect("cat /journal", "begun")
	m.Tutti("undeploy", "a").Exits(0)
}

// inputs writes those of credential.txtar.
func (m *machine) inputs(hostKey string) string {
	m.t.Helper()
	content, err := json.Marshal(map[string]any{"port": json.Number(m.port), "private_key": harness.Read(m.t, m.key), "host_key": hostKey})
	harness.Check(m.t, err)
	return m.Write("inputs.json", content)
}

func TestTemplateGivesTheLogin(t *testing.T) {
	m := newMachine(t)
	m.Unpack("testdata/credential.txtar", "app")
	stranger := harness.Read(t, m.SSHKey("stranger")+".pub")
	m.Tutti("deploy", "app", "--name", "a", "--inputs", m.inputs(stranger)).Exits(1).Says(m.fingerprint(), "not the one given")
	m.expectNoGuests()
	// The machine was never entered, so it does not hold up the undeploy.
	m.Tutti("undeploy", "a").Exits(0)

	m.Tutti("deploy", "app", "--name", "a", "--inputs", m.inputs(m.hostKey("ecdsa"))).Exits(0)
	m.expect("cat /journal", "server root")
	harness.Nowhere(t, m.Home, strings.Split(harness.Read(t, m.key), "\n")[3])
	m.Tutti("undeploy", "a").Exits(0)
	m.expectNoGuests()
}

func TestPassword(t *testing.T) {
	m := newMachine(t)
	m.Unpack("testdata/credential.txtar", "app")
	m.Edit("app/service.yaml", "token_type: private_key, ", "")
	const password = "correct-horse"
	m.sh(`echo "deploy:$1" | chpasswd -c SHA512`, password)
	m.Tutti("deploy", "app", "--name", "a", "-i", "port="+m.port, "-i", "private_key="+password, "-i", "host_key="+m.fingerprint()).Exits(0)
	harness.Nowhere(t, m.Home, password)
	m.Tutti("undeploy", "a").Exits(0)
	m.expectNoGuests()
}

func TestResumeAfterKillDuringInstall(t *testing.T) {
	m := newMachine(t)
	m.Unpack("testdata/credential.txtar", "app")
	// This holds the install up between the upload and the start.
	m.sh(`touch /hold; printf '#!/bin/sh\ntouch /waiting; while [ -e /hold ]; do sleep 0.1; done; exec /usr/bin/sha256sum' >/usr/local/sbin/sha256sum
		chmod +x /usr/local/sbin/sha256sum`)
	first := m.Start("tutti", "deploy", "app", "--name", "a", "--inputs", m.inputs(m.fingerprint()))
	harness.Eventually(t, "the upload to end", func() bool { return m.sh("ls /waiting 2>/dev/null || true") != "" })
	first.Kill()
	harness.Nowhere(t, m.Home, strings.Split(harness.Read(t, m.key), "\n")[3])
	m.sh("rm /hold")
	m.Tutti("resume", "a").Exits(0)
	m.expect("cat /journal", "server root")
	m.Tutti("undeploy", "a").Exits(0)
	m.expectNoGuests()
}

func TestChangedKeyHoldsUpARun(t *testing.T) {
	m := addressed(t)
	m.Tutti("deploy", "app", "--name", "a").Exits(0)
	m.know(harness.Read(t, m.SSHKey("stranger")+".pub"))
	undeploy := m.Start("tutti", "undeploy", "a")
	undeploy.Await("Waiting for .* has changed")
	m.expect("wc -l </journal", "2")
	m.know(m.hostKey("ed25519"))
	undeploy.Wait().Exits(0)
	m.expectNoGuests()
}
