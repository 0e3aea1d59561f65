package plan_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// A deploy checks only the operations that it and its teardown run.
func TestARequestedOperationIsCheckedWhicheverRevisionsStand(t *testing.T) {
	standing := deployed(t, txtar.Parse([]byte(`
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_3
interface_types:
  Chores: { operations: { sound: {}, hostless: {}, foreign: {} } }
node_types:
  Clerk: { derived_from: tosca.nodes.Root, interfaces: { Chores: { type: Chores } } }
topology_template:
  node_templates:
    clerk:
      type: Clerk
      interfaces:
        Standard: { operations: { create: x.sh, delete: x.sh } }
        Chores:
          operations:
            sound: x.sh
            hostless: { implementation: { primary: x.sh, operation_host: HOST } }
            foreign: x.rb
-- x.sh --
-- x.rb --
`)).Files, nil, nil)
	standing.Editions[2], standing.Revision = standing.GetEditions()[1], 2
	for _, revisions := range []map[string]uint32{nil, {"clerk_0:Standard.delete": 1}} {
		standing.Revisions = revisions
		if planned, _, diagnostics := plan.Run(standing, "clerk:Chores.sound", nil); len(operationIDs(planned)) != 1 {
			t.Errorf("with %v, a sound operation gave %v", revisions, diagnostics)
		}
		for operation, want := range map[string]diag.Code{"hostless": diag.InvalidOperationHost, "foreign": diag.NoRunner} {
			planned, _, diagnostics := plan.Run(standing, "clerk:Chores."+operation, nil)
			if planned != nil || len(diagnostics) != 1 || diagnostics[0].GetCode() != string(want) {
				t.Errorf("with %v, %s gave the steps %v and %v, want %s", revisions, operation, operationIDs(planned), diagnostics, want)
			}
		}
	}
}
