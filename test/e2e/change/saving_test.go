//go:build e2e

package change_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

const savedTemplate = `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    db:
      type: tosca.nodes.Root
      interfaces:
        Standard:
          operations:
            create: create.sh
`

func TestFilesSavedOnWindowsChangeNothing(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	save := func(mark, lineEnd, script string) {
		for name, text := range map[string]string{"db/service.yaml": savedTemplate, "db/create.sh": script} {
			s.Write(name, []byte(mark+strings.ReplaceAll(text, "\n", lineEnd)))
		}
	}
	const script = "printf made >>~/seen\n"
	save("", "\n", script)
	s.Tutti("deploy", "db", "--name", "db").Exits(0)

	save("\ufeff", "\r\n", script)
	s.Tutti("update", "db", "db").Exits(0).Says("nothing to change")
	save("", "\r\n", script+"true\n")
	s.Tutti("update", "db", "db").Exits(1)
	holds(t, filepath.Join(s.Dir, "seen"), "made")
}
