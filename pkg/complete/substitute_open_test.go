package complete_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
)

const openTypes = `tosca_definitions_version: tosca_2_0
capability_types:
  Feed: {}
relationship_types:
  Follows: {}
node_types:
  Source:
    properties:
      topic: { type: string, default: news }
    capabilities:
      feed: Feed
  Reader:
    requirements:
      - feed: { capability: Feed, node: Source, relationship: Follows, count_range: [1, 1] }
  Inner:
    properties:
      topic: { type: string }
    requirements:
      - feed: { capability: Feed, node: Source, relationship: Follows, count_range: [1, 1] }
`

const mappedToRequirement = `
    requirements:
      - feed: [inner, feed]
  node_templates:
    inner:
      type: Inner
      properties:
        topic: { $get_property: [SELF, RELATIONSHIP, feed, TARGET, topic] }
`

const mappedToNode = `
    requirements:
      - feed: source
  node_templates:
    source: { type: Source, directives: [select] }
    inner:
      type: Inner
      properties:
        topic: { $get_property: [source, topic] }
      requirements:
        - feed: source
`

func mappedRequirement(assignment, mapping string) fstest.MapFS {
	return fstest.MapFS{
		"types.yaml": {Data: []byte(openTypes)},
		"inner.yaml": {Data: []byte(`tosca_definitions_version: tosca_2_0
imports: [types.yaml]
service_template:
  substitution_mappings:
    node_type: Reader` + mapping)},
		"service.yaml": {Data: fmt.Appendf(nil, `tosca_definitions_version: tosca_2_0
imports: [types.yaml, inner.yaml]
service_template:
  node_templates:
    reader:
      type: Reader
      directives: [substitute]
      requirements:
        - feed: %s
`, assignment)},
	}
}

func TestMappedRequirementStaysOpenWithoutInventory(t *testing.T) {
	for name, test := range map[string]struct {
		mapping string
		want    []string
	}{
		"to a requirement":     {mappedToRequirement, []string{"reader_0.feed.0", "reader_0_inner_0.feed.0"}},
		"to a selectable node": {mappedToNode, []string{"reader_0.feed.0"}},
	} {
		t.Run(name, func(t *testing.T) {
			model, diagnostics := completeFile(t, mappedRequirement("{ directives: [external] }", test.mapping), "service.yaml", nil)
			if model == nil {
				t.Fatal(diagnostics)
			}
			var open []string
			for _, late := range model.GetLate() {
				if late.GetOpen() {
					open = append(open, late.GetId())
				}
			}
			if diff := cmp.Diff(test.want, open); diff != "" {
				t.Errorf("open requirements (-want +got):\n%s", diff)
			}
		})
	}
}

func TestMappedRequirementCannotWaitForTheRun(t *testing.T) {
	_, diagnostics := completeFile(t, mappedRequirement("{ directives: [external], runtime: true }", mappedToRequirement), "service.yaml", nil)
	if len(diagnostics) != 1 || diagnostics[0].GetCode() != string(diag.Unsupported) {
		t.Errorf("got %v, want one %s", diagnostics, diag.Unsupported)
	}
}
