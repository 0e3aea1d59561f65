//go:build e2e

package clouds_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

// declared is the port that testdata/everything.txtar opens.
const declared = "tcp 8080 -> 80 from 203.0.113.0/24"

// expectDeployed judges testdata/everything.txtar, and returns its outputs.
func (c *cloud) expectDeployed() map[string]any {
	c.t.Helper()
	c.expectOpen(declared)
	outputs := c.Outputs(c.engine.Name)
	first, _ := netip.ParseAddr(fmt.Sprint(outputs["first"]))
	second, _ := netip.ParseAddr(fmt.Sprint(outputs["second"]))
	if !c.network.Contains(first) || !second.IsValid() || c.network.Contains(second) ||
		outputs["private"] != outputs["first"] || outputs["public"] != outputs["address"] {
		c.t.Errorf("with the default network %s, the outputs are %v", c.network, outputs)
	}
	if got, want := c.sh("cat /journal"), first.String()+" root /data"; got != want {
		c.t.Errorf("the machine's script wrote %q, want %q", got, want)
	}
	return outputs
}

func TestAgentDialsInAndVolumeOutlivesMachine(t *testing.T) {
	onEachCloud(t, func(c *cloud) {
		store := c.serve().DataDir
		c.addAccount(c.Settings()).Exits(0)
		c.Tutti(c.deployment()...).Exits(0)
		c.expectSecretKept(store)
		c.replaceMachine()
		c.undeploy()
	})
}

func TestAgentIsReachedThroughATunnel(t *testing.T) {
	onEachCloud(t, func(c *cloud) {
		c.addAccount(c.Settings()).Exits(0)
		c.Tutti(c.deployment()...).Exits(0)
		c.expectSecretKept(c.Home)
		c.replaceMachine()
		c.undeploy()
	})
}

func (c *cloud) replaceMachine() {
	c.t.Helper()
	before, kinds := c.expectDeployed(), c.kinds()
	c.sh("test -e /formatted")
	if update := c.Tutti("update", c.engine.Name, "-i", "cpus=2", "--allow-replace").Exits(0); strings.Contains(update.Output(), "disk_0:") {
		// On Azure a new volume would have the old one's id.
		c.t.Errorf("the update ran a step of the volume's:\n%s", update)
	}
	after := c.expectDeployed()
	if boots := len(c.userData()); boots != 2 || !slices.Equal(c.kinds(), kinds) {
		c.t.Errorf("%d machines have booted, and the cloud holds %q, want 2 and the kinds %q", boots, c.Objects(), kinds)
	}
	c.sh("test ! -e /formatted; grep ' /data ext4 ' /etc/fstab")
	if after["volume"] == nil || after["volume"] != before["volume"] || after["address"] != before["address"] {
		c.t.Errorf("the volume and the public address should stay, but %v has become %v", before, after)
	}
}

func TestUpdateThatTheCloudWouldRefuseTearsNothingDown(t *testing.T) {
	onEachCloud(t, func(c *cloud) {
		c.addAccount(c.Settings()).Exits(0)
		c.Tutti(c.deployment()...).Exits(0)
		before := c.Objects()
		for input, node := range map[string]string{"cpus=999": "machine", "size=99 TB": "disk", "source=2001:db8::/32": "rule"} {
			cause := `cannot make node "` + node + `"`
			c.Tutti("plan", "--name", c.engine.Name, "-i", input).Exits(1).Says(cause)
			c.Tutti("update", c.engine.Name, "-i", input, "--allow-replace").Exits(1).Says(cause, "nothing has been torn down")
		}
		if after := c.Objects(); !slices.Equal(after, before) {
			c.t.Errorf("the cloud holds %q, want %q", after, before)
		}
		c.expectDeployed()

		// The successor needs no more of the quota than the machine gives back.
		c.SetQuota(1)
		c.replaceMachine()
		c.undeploy()
	})
}

func TestUpdateClosesWhatIsNoLongerDeclared(t *testing.T) {
	onEachCloud(t, func(c *cloud) {
		c.addAccount(c.Settings()).Exits(0)
		c.Tutti(c.deployment()...).Exits(0)
		c.Tutti("update", c.engine.Name, "-i", "source=198.51.100.0/24", "--allow-replace").Exits(0)
		c.expectOpen("tcp 8080 -> 80 from 198.51.100.0/24")
		c.Tutti("update", c.engine.Name, "-i", "port=8081", "--allow-replace").Exits(0)
		c.expectOpen("tcp 8081 -> 80 from 198.51.100.0/24")
		if boots := len(c.userData()); boots != 1 {
			c.t.Errorf("%d machines have booted", boots)
		}
		c.undeploy()
	})
}
