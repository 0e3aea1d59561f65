package change_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/change"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// chain returns a template whose nodes each depend on, and read an output of, the one before.
func chain(nodes, differing int) []txtar.File {
	var text strings.Builder
	text.WriteString(`tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  Link:
    derived_from: Root
    properties: { size: { type: integer } }
    attributes: { url: { type: string } }
    interfaces:
      Standard:
        operations:
          create: run.sh
          configure: { implementation: run.sh, inputs: { SIZE: { type: integer, value: { get_property: [SELF, size] } } }, outputs: { URL: [SELF, url] } }
          delete: run.sh
topology_template:
  node_templates:
    n0: { type: Link, properties: { size: 0 } }
`)
	for i := 1; i < nodes; i++ {
		size := 0
		if i == differing {
			size = 1
		}
		fmt.Fprintf(&text, "    n%d: { type: Link, properties: { size: %d }, requirements: [dependency: n%d], "+
			"interfaces: { Standard: { configure: { inputs: { UP: { get_attribute: [n%[3]d, url] } } } } } }\n", i, size, i-1)
	}
	return []txtar.File{{Name: "service.yaml", Data: []byte(text.String())}, {Name: "run.sh"}}
}

// BenchmarkCompare changes the last node of a chain, which touches no other, and the second, which may touch all.
func BenchmarkCompare(b *testing.B) {
	for _, nodes := range []int{1000, 10000} {
		old, pkg := completetest.Compile(b, chain(nodes, 0))
		standing := &modelv1.Standing{Model: old, States: map[string]modelv1.NodeState{}, Editions: map[uint32]*modelv1.Edition{0: {Package: pkg}}}
		for _, node := range old.GetNodes() {
			standing.States[node.GetId()] = modelv1.NodeState_NODE_STATE_STARTED
		}
		b.Run(fmt.Sprint("compile/", nodes), func(b *testing.B) {
			files := chain(nodes, 0)
			for b.Loop() {
				completetest.Compile(b, files)
			}
		})
		for _, touched := range []int{1, nodes - 1} {
			model, pkg := completetest.Compile(b, chain(nodes, nodes-touched))
			b.Run(fmt.Sprintf("%d of %d", touched, nodes), func(b *testing.B) {
				for b.Loop() {
					difference := change.Compare(change.Request{Standing: standing, Model: model, Edition: &modelv1.Edition{Package: pkg}})
					if got := len(difference.GetNodes()); got != touched {
						b.Fatalf("%d nodes change, want %d", got, touched)
					}
				}
			})
		}
	}
}
