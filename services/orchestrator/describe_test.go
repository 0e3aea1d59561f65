package orchestrator_test

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

func TestModelsAreServedWithoutTheirSecrets(t *testing.T) {
	_, pkg := completetest.Compile(t, txtar.Parse([]byte(`
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  App:
    derived_from: Root
    properties:
      password: {type: string, default: hunter2}
topology_template:
  inputs:
    token: {type: string, default: hunter2}
  node_templates:
    app:
      type: App
      interfaces:
        Standard:
          create: {implementation: x.sh, inputs: {URL: {concat: ["pg://", {get_input: token}]}, USER: alice}}
-- x.sh --
`)).Files)
	a := newCluster(t).replica(false)
	planned := must(a.Plan(t.Context(), &orchestratorv1.PlanRequest{Package: pkg, WithModel: true}))(t)
	must(a.Deploy(t.Context(), &orchestratorv1.DeployRequest{Name: shop, Package: pkg}))(t)
	described := must(a.Describe(t.Context(), &orchestratorv1.DescribeRequest{Name: shop}))(t)
	for _, model := range []*modelv1.Model{planned.GetModel(), described.GetModel()} {
		if text := model.String(); strings.Contains(text, "hunter2") || !strings.Contains(text, "alice") {
			t.Errorf("the model is %s", text)
		}
	}
	if got := a.pull("journal", 1).task(create).GetInputs()["URL"].GetText(); got != "pg://hunter2" {
		t.Errorf("the script is given %q", got)
	}
}
