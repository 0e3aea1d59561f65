//go:build e2e

package hosts_test

import (
	"os"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestOnlyAHealMovesANodeToAnotherHost(t *testing.T) {
	for name, test := range map[string]struct {
		nodes string
		flags []string
	}{
		"bound": {nodes: "app: { type: SoftwareComponent, interfaces: { Standard: { create: create.sh } }, requirements: [host: { node: Compute }] }"},
		"selected": {nodes: `app: { type: SoftwareComponent, interfaces: { Standard: { create: create.sh } }, requirements: [host: machine] }
    machine: { type: Compute, directives: [select] }`},
		"lodged": {nodes: "app: { type: Compute, interfaces: { Standard: { create: create.sh } } }", flags: []string{"--compute", "inventory"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := harness.New(t)
			server := s.Serve().Use()
			first := server.Agent("--host", "west")
			write(s, "app", test.nodes)
			s.Tutti(append([]string{"deploy", "app", "--name", "app"}, test.flags...)...).Exits(0)
			ranOn(t, s, "app", first)
			harness.Check(t, os.Remove(s.Path("app.where")))

			second := server.Agent("--host", "east")
			first.Kill()
			server.AwaitAgent("west", "disconnected")
			s.Tutti("update", "app", "--yes").Exits(0)
			s.Tutti("agent", "revoke", "west").Exits(0)
			s.Tutti("update", "app", "--yes").Exits(0)
			if s.Exists("app.where") {
				t.Error("an update has built the node again")
			}

			s.Tutti("heal", "app", "--yes").Exits(0)
			ranOn(t, s, "app", second)
			if listed := s.Tutti("inventory", "list").Exits(0).Says("east", "app").Stdout; strings.Contains(listed, "west") {
				t.Errorf("the revoked host is still held:\n%s", listed)
			}
		})
	}
}
