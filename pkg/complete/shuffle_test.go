package complete_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/resolve"
)

const shuffledTypes = `tosca_definitions_version: tosca_2_0
capability_types:
  Space: { properties: { cpus: { type: integer } } }
relationship_types:
  Uses: {}
node_types:
  Host:
    properties: { size: { type: integer } }
    capabilities: { space: Space }
  App:
    requirements:
      - main: { capability: Space, node: Host, relationship: Uses, count_range: [0, 3] }
      - spare: { capability: Space, node: Host, relationship: Uses, count_range: [0, 3] }
service_template:
  node_templates:
`

// drawnNode is a node template: its first line, and a line for each requirement.
type drawnNode struct {
	head         string
	requirements []string
}

func drawNodes(random *rand.Rand) []drawnNode {
	var nodes []drawnNode
	for i := range 2 + random.IntN(3) {
		nodes = append(nodes, drawnNode{head: fmt.Sprintf(
			"host%d: { type: Host, count: %d, properties: { size: %d }, capabilities: { space: { properties: { cpus: %d } } } }",
			i, 1+random.IntN(2), random.IntN(3), 3+random.IntN(4))})
	}
	for i := range 1 + random.IntN(4) {
		app := drawnNode{head: fmt.Sprintf("app%d:\n      type: App\n      requirements:", i)}
		for _, name := range []string{"main", "spare"} {
			choices := []string{
				"", ", count: 2", ", node: host0", ", directives: [internal]",
				", node_filter: { $greater_or_equal: [{ $get_property: [SELF, TARGET, size] }, 1] }",
			}
			if i > 0 {
				choices = append(choices, ", node_filter: { $equal: [{ $get_property: [SELF, TARGET, size] }, { $get_property: [app0, RELATIONSHIP, main, 0, TARGET, size] }] }")
			}
			app.requirements = append(app.requirements, fmt.Sprintf("%s: { optional: %t, allocation: { cpus: %d }%s }",
				name, name == "spare" && random.IntN(2) == 0, 1+random.IntN(4), choices[random.IntN(len(choices))]))
		}
		nodes = append(nodes, app)
	}
	return nodes
}

// decisions returns the bindings, their reasons and the diagnostics, without positions.
func decisions(t *testing.T, nodes []drawnNode) (lines []string, text string, completed bool) {
	t.Helper()
	var file strings.Builder
	file.WriteString(shuffledTypes)
	for _, node := range nodes {
		fmt.Fprintf(&file, "    %s\n", node.head)
		for _, requirement := range node.requirements {
			fmt.Fprintf(&file, "        - %s\n", requirement)
		}
	}
	model, diagnostics, err := complete.Complete(t.Context(), parse(t, file.String()), nil, resolve.Local{}, complete.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range model.GetRelationships() {
		lines = append(lines, fmt.Sprint(r.GetId(), " -> ", r.GetTarget(), ": ", r.GetReason()))
	}
	for _, d := range diagnostics {
		line := d.GetMessage()
		for _, related := range d.GetRelated() {
			line += "; " + related.GetMessage()
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines, file.String(), model != nil
}

func shuffle[T any](random *rand.Rand, items []T) {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func TestShufflingTheFileChangesNothing(t *testing.T) {
	const cases = 200
	random, models := rand.New(rand.NewPCG(1, 2)), 0
	for range cases {
		nodes := drawNodes(random)
		want, original, completed := decisions(t, nodes)
		shuffle(random, nodes)
		for _, node := range nodes {
			shuffle(random, node.requirements)
		}
		got, shuffled, _ := decisions(t, nodes)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("-original +shuffled:\n%s\n%s\n%s", diff, original, shuffled)
		}
		if completed {
			models++
		}
	}
	if models < cases/5 || models > cases*4/5 {
		t.Errorf("%d of %d cases have a model, so the test does not cover both outcomes", models, cases)
	}
}
