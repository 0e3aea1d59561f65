//go:build e2e

package change_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

const siteTemplate = `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    server: { type: Compute }
    site:
      type: SoftwareComponent
      instance_count: 2
      occurrences: [1, 2]
      requirements: [host: server]
      artifacts:
        pages: { type: tosca.artifacts.File, file: pages, deploy_path: %q }
      interfaces:
        Standard:
          operations:
            configure: { implementation: configure.sh, inputs: { root: { get_artifact: [SELF, pages] } } }
`

func TestAChangedArtifactIsPlacedAgain(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	index := s.Write("www/index.html", []byte("the host's own"))
	s.Write("site/service.yaml", fmt.Appendf(nil, siteTemplate, filepath.Dir(index)))
	s.Write("site/configure.sh", []byte(`cat "$root/index.html" >>~/seen`))
	s.Write("site/pages/index.html", []byte("1"))
	s.Write("site/pages/old.html", []byte("old"))
	s.Tutti("deploy", "site", "--name", "site", "--compute", "local").Exits(0)

	s.Write("next/service.yaml", fmt.Appendf(nil, siteTemplate, filepath.Dir(index)))
	s.Write("next/configure.sh", []byte(`cat "$root/index.html" >>~/seen`))
	s.Write("next/pages/index.html", []byte("2"))
	s.Tutti("update", "site", "next").Exits(0)
	holds(t, index, "2")
	holds(t, filepath.Join(s.Dir, "www/old.html"), "")
	holds(t, filepath.Join(s.Dir, "seen"), "1122")

	s.Tutti("undeploy", "site").Exits(0)
	holds(t, index, "the host's own")
}
