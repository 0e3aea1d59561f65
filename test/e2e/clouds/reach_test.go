//go:build e2e

package clouds_test

import (
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack"
	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack/cloudstacktest"
	"github.com/tutti-tosca/tutti/test/harness"
)

// anyCloud is for what does not depend on the make of cloud.
func anyCloud(t *testing.T) *cloud {
	t.Helper()
	t.Parallel()
	return newCloud(t, vendor{cloudstack.Kind(), cloudstacktest.Start})
}

// tunnelEnds prints the processes of sshd's that serve Tutti's user.
const tunnelEnds = `for p in /proc/[0-9]*; do ! grep -qas '^sshd[a-z-]*: tutti' $p/cmdline || echo ${p#/proc/}; done`

func TestTunnelOutlivesItsConnectionAndItsReplica(t *testing.T) {
	c := anyCloud(t)
	split := c.InitCluster()
	split.StartNATS("-1")
	first := split.StartReplica("tutti", "serve").Use()
	c.addAccount(c.Settings(), "--set", "reach=tunnel").Exits(0)
	c.Write("app/create.sh", []byte(`echo begun >>/journal
		until [ -e /broken ]; do sleep 0.1; done; echo "after the break"
		until [ -e /moved ]; do sleep 0.1; done`))
	c.Tutti(append(c.deployment(), "--detach")...).Exits(0)
	harness.Eventually(t, "the script to begin", func() bool {
		return len(c.userData()) > 0 && c.sh("cat /journal 2>/dev/null || true") != ""
	})

	ends := strings.Fields(c.sh(tunnelEnds))
	if len(ends) == 0 {
		t.Fatal("the machine has no tunnel")
	}
	c.sh(`kill -9 "$@" || true; touch /broken`, ends...)
	harness.Eventually(t, "output to come through a new tunnel", func() bool {
		return strings.Contains(c.Tutti("logs", c.engine.Name).Output(), "after the break")
	})

	split.StartReplica("tutti", "serve").Use()
	first.Kill()
	c.sh("touch /moved")
	c.AwaitState(c.engine.Name, "succeeded")
	if got := c.sh("cat /journal"); got != "begun" {
		t.Errorf("the script wrote %q, want one line", got)
	}
	c.expectOpen(declared)
	harness.Eventually(t, "the idle tunnel to close", func() bool { return c.sh(tunnelEnds) == "" })
	c.undeploy()
}

func TestResumeWaitsForALateMachine(t *testing.T) {
	t.Parallel()
	for _, reach := range []string{"dial", "tunnel"} {
		t.Run(reach, func(t *testing.T) {
			c := anyCloud(t)
			c.dead = true
			if reach == "dial" {
				c.serve()
			}
			c.addAccount(c.Settings(), "--set", "agent_wait=1s").Exits(0)
			c.Tutti(c.deployment()...).Exits(1).Says("did not connect within 1s", "check that the image", "tutti resume")

			c.dead = false
			late := c.latest("")
			c.boot(late.name, late.userData)
			c.addAccount(c.Settings(), "--replace", "--set", "agent_wait=5m").Exits(0)
			c.Tutti("resume", c.engine.Name).Exits(0)
			c.expectDeployed()
			c.undeploy()
		})
	}
}

func TestSilentAgentShowsItsLog(t *testing.T) {
	c := anyCloud(t)
	c.dead = true
	c.addAccount(c.Settings(), "--set", "agent_wait=1s").Exits(0)
	c.Tutti(c.deployment()...).Exits(1)

	// On this machine, whatever is to be detached only complains.
	c.dead = false
	late := c.latest("")
	c.boot(late.name, late.userData+`
		printf '#!/bin/sh\necho no room for an agent >>"${2%%/*}/log"' >/usr/local/sbin/setsid
		chmod 755 /usr/local/sbin/setsid`)
	harness.Eventually(t, "the user data to end", func() bool { return c.sh("find /usr/local/sbin -name setsid -perm 755") != "" })
	c.addAccount(c.Settings(), "--replace", "--set", "agent_wait=15s").Exits(0)
	c.Tutti("resume", c.engine.Name).Exits(1).Says("did not connect within 15s", "no room for an agent")
	c.undeploy()
}
