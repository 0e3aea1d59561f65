//go:build e2e

package cluster

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// container is one machine of the cluster.
type container struct {
	t      *testing.T
	docker *harness.Engine
	// name is its name on the network.
	name, id string
	ip, pid  string
}

func (c *container) inspect() {
	c.t.Helper()
	before := c.ip
	c.pid, c.ip, _ = strings.Cut(c.docker.Run("inspect", "--format",
		"{{.State.Pid}} {{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}", c.id), " ")
	if c.pid == "0" || before != "" && c.ip != before {
		c.t.Fatalf("%s has the process %s and the address %q, and had the address %q", c.name, c.pid, c.ip, before)
	}
}

func (c *container) kill() (mend func()) {
	c.t.Helper()
	c.docker.Run("kill", c.id)
	return func() {
		c.docker.Run("start", c.id)
		c.inspect()
	}
}

func (c *container) pause() (mend func()) {
	c.t.Helper()
	c.docker.Run("pause", c.id)
	return func() { c.docker.Run("unpause", c.id) }
}

// cut silently drops all packets between the container and some others, or with
// none given, all of its packets.
func (c *container) cut(others ...*container) (mend func()) {
	c.t.Helper()
	var rules strings.Builder
	for _, other := range others {
		if other != c {
			fmt.Fprintf(&rules, "-A INPUT -s %s -j DROP\n-A OUTPUT -d %[1]s -j DROP\n", other.ip)
		}
	}
	if len(others) == 0 {
		rules.WriteString("-A INPUT -i eth0 -j DROP\n-A OUTPUT -o eth0 -j DROP\n")
	}
	c.filter(rules.String())
	return func() { c.filter("") }
}

// filter replaces the rules in the container's own network namespace.
func (c *container) filter(rules string) {
	c.t.Helper()
	command := exec.Command("nsenter", "--target", c.pid, "--net", "iptables-restore")
	command.Stdin = strings.NewReader("*filter\n" + rules + "COMMIT\n")
	if out, err := command.CombinedOutput(); err != nil {
		c.t.Fatalf("cannot filter the packets of %s: %v\n%s", c.name, err, out)
	}
}

// log returns the last lines that the container has printed, or "all".
func (c *container) log(lines string) string {
	out, _ := exec.Command("docker", "logs", "--tail", lines, c.id).CombinedOutput()
	return string(out)
}
