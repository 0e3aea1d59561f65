//go:build e2e

package embedded_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestMistakeIsLocatedBeforeAnythingRuns(t *testing.T) {
	for _, test := range []struct {
		name, arguments, place string
		says                   []string
	}{
		{"missing input", "input.yaml", `input\.yaml:4:5`, []string{`"port"`}},
		{"mistyped input", "input.yaml -i port=eighty", `input\.yaml:4:5`, []string{`"port"`, "integer", "eighty"}},
		{"unknown type", "type.yaml", `type\.yaml:5:13`, []string{"tosca.nodes.WebSever", "tosca.nodes.WebServer"}},
		{"dependency cycle", "cycle.yaml", `(?s)cycle\.yaml:7:.*cycle\.yaml:11:|cycle\.yaml:11:.*cycle\.yaml:7:`, []string{"chicken", "egg"}},
		{"unbacked compute", "compute.yaml", `compute\.yaml:4:5`, []string{"server", "--compute"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := harness.New(t)
			r := unpack(s, "mistakes", ".")

			result := s.Tutti(strings.Fields("deploy --name mistake " + test.arguments)...).Exits(1).Says(test.says...)
			if !regexp.MustCompile(test.place).MatchString(result.Stderr) {
				t.Errorf("the message is not located at %s", test.place)
			}
			r.Ran()
			if names := s.Deployments(); len(names) > 0 {
				t.Errorf("%q was stored", names)
			}

			s.Tutti("deploy", "input.yaml", "--name", "mistake", "-i", "port=80").Exits(0)
			r.Ran("create")
		})
	}
}

func TestNameInUseIsRefused(t *testing.T) {
	s := harness.New(t)
	other := unpack(s, "shop", "other")
	refused := func() { s.Tutti("deploy", "other", "--name", "shop").Exits(1).Says("shop", "already") }

	deploy := holdDeploy(s, "shop")
	refused()
	deploy.release()
	deploy.Wait().Exits(0)
	refused()

	other.Ran()
	deploy.records.Ran(shopScripts...)
}
