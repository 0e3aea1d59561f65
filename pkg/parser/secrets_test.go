package parser_test

import (
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/export"
	"github.com/tutti-tosca/tutti/pkg/parser"
)

// shown returns what is left of a template once its secrets are taken out.
func shown(t *testing.T, result parser.Result) string {
	t.Helper()
	if result.Template == nil {
		t.Fatal(result.Diagnostics)
	}
	return export.Redacted(result.Template).String()
}

func TestSecretsThatArePassedOnAreMarked(t *testing.T) {
	text := shown(t, parseArchive(`
-- main.yaml --
V1
topology_template:
  node_templates:
    app:
      type: Root
      artifacts:
        a: { file: a.pp, processor: { template: master.yaml, node: master, inputs: { password: hunter2, licence: hunter3, user: ann } } }
  workflows:
    again:
      steps: { only: { target: app, activities: [delegate: { workflow: deploy, inputs: { token: hunter4 } }] } }
-- master.yaml --
V1
topology_template:
  inputs:
    password: { type: string }
    licence: { type: string, metadata: { sensitive: true } }
    user: { type: string }
  node_templates: { master: { type: Root } }
`, parser.Options{}))
	if strings.Contains(text, "hunter") || !strings.Contains(text, `"ann"`) {
		t.Errorf("the template shows %s", text)
	}
}
