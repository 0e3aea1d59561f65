//go:build e2e

package clouds_test

import (
	"regexp"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func (c *cloud) expectCause(result harness.Result, pattern string) {
	c.t.Helper()
	if output := result.Exits(1).Output(); !regexp.MustCompile(pattern).MatchString(output) {
		c.t.Errorf("want a cause that matches %q in\n%s", pattern, output)
	}
}

func TestBadCredentials(t *testing.T) {
	onEachCloud(t, func(c *cloud) {
		const cause = `unable to verify user credentials|Invalid client secret`
		c.expectCause(c.addAccount(c.BadSettings()), cause)
		c.addAccount(c.BadSettings(), "--no-check").Exits(0)
		c.expectCause(c.Tutti(c.deployment()...), cause)
		c.expectNothingLeft()
	})
}

func TestExhaustedQuota(t *testing.T) {
	onEachCloud(t, func(c *cloud) {
		c.addAccount(c.Settings()).Exits(0)
		c.SetQuota(0)
		c.expectCause(c.Tutti(c.deployment()...), `(?i)quota|resource limit|maximum number`)
		c.undeploy()

		c.Tutti(c.deployment()...).Exits(1)
		c.SetQuota(1)
		c.Tutti("resume", c.engine.Name, "--retry").Exits(0)
		c.expectDeployed()
		c.undeploy()
	})
}

func TestAgentNeverDials(t *testing.T) {
	onEachCloud(t, func(c *cloud) {
		c.serve()
		c.expectNoAgent("cloud-init")
	})
}

func TestMachineNeverAnswers(t *testing.T) {
	onEachCloud(t, func(c *cloud) { c.expectNoAgent(":2222") })
}

func (c *cloud) expectNoAgent(clue string) {
	c.t.Helper()
	c.dead = true
	c.addAccount(c.Settings(), "--set", "agent_wait=2s").Exits(0)
	c.expectCause(c.Tutti(c.deployment()...).Says(clue), `agent.* 2s`)
	c.undeploy()
}
