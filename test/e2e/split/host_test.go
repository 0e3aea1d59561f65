//go:build e2e

package split_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestANamedHostIsAwaited(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	c := start(s)
	s.Write("app/create.sh", []byte("true\n"))
	s.Write("app/service.yaml", []byte(`tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    web: { type: Compute, interfaces: { Standard: { create: create.sh } } }
  outputs:
    address: { value: { get_attribute: [web, private_address] } }
`))
	scripts := s.Record("app")
	agent := c.Orchestrator.Agent("--host", "alpha")
	agent.Kill()
	s.Tutti("deploy", "app", "--name", "app", "--host", "web=alpha", "--detach").Exits(0)
	steps := s.Status("app").Steps
	if len(steps) != 2 || steps[0].State != "ready" || !slices.Equal(steps[1].WaitsFor, []string{"web_0:Tutti.await_agent"}) {
		t.Errorf("with no agent, the steps are %v", steps)
	}
	scripts.Ran()

	agent.Restart()
	s.AwaitState("app", "succeeded")
	scripts.Ran("create")
	if _, err := netip.ParseAddr(fmt.Sprint(s.Outputs("app")["address"])); err != nil {
		t.Errorf("the agent gave no address: %v", err)
	}
}
