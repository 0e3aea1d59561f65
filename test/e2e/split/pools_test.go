//go:build e2e

package split_test

import (
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

const poolTemplate = `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    job:
      type: Root
      interfaces:
        Standard:
          operations:
            create: { implementation: { primary: job.sh, processor: { pool: far } } }
`

func TestPoolsOutlastTheirAgents(t *testing.T) {
	s := harness.New(t)
	c := start(s)
	s.Write("app/service.yaml", []byte(poolTemplate))
	s.Write("app/job.sh", nil)
	r := s.Record("app")
	s.Tutti("plan", "app").Exits(1).Says("unknown-pool", "the known pools are: orchestrator")

	far := c.Orchestrator.Agent("--pool", "far")
	harness.Eventually(t, "the pool to be known", func() bool { return !strings.Contains(s.Tutti("plan", "app").Output(), "unknown-pool") })
	s.Tutti("deploy", "app", "--name", "app").Exits(0)
	r.Ran("job")

	far.Kill()
	c.Orchestrator.Restart()
	s.Tutti("plan", "app").Exits(0).Says("pool far")
}
