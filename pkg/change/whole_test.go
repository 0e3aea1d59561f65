package change_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/change"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func TestAWholeModelLacksNothing(t *testing.T) {
	model, pkg := completetest.Compile(t, txtar.Parse([]byte(`
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_2
topology_template:
  node_templates:
    db:
      type: Root
      interfaces: {Standard: {create: x.sh, start: x.sh, delete: x.sh}}
    app:
      type: Root
      requirements:
        - dependency:
            node: db
            relationship:
              type: DependsOn
              interfaces: {Configure: {pre_configure_source: x.sh, add_target: x.sh, remove_target: x.sh}}
-- x.sh --
`)).Files)
	edition := &modelv1.Edition{Package: pkg}
	if got := change.Compare(change.Request{Standing: change.Whole(model, edition), Model: model, Edition: edition}); got.String() != "" {
		t.Errorf("the model differs from itself: %v", got)
	}
}
