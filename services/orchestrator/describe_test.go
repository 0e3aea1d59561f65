package orchestrator_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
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

func TestANodesValuesAreCurrentAndHoldNoSecret(t *testing.T) {
	_, pkg := completetest.Compile(t, txtar.Parse([]byte(`
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  App:
    derived_from: Root
    properties:
      login: {type: Credential, default: {user: alice, token: hunter2}}
    attributes:
      pid: {type: integer}
      api_token: {type: string}
      unset: {type: string}
    capabilities:
      endpoint: Endpoint
topology_template:
  node_templates:
    app:
      type: App
      capabilities: {endpoint: {properties: {port: 81}}}
      interfaces: {Standard: {create: x.sh}}
-- x.sh --
`)).Files)
	a := newCluster(t).replica(false)
	must(a.Deploy(t.Context(), &orchestratorv1.DeployRequest{Name: shop, Package: pkg}))(t)
	agent := a.pull("journal", 1)
	result := &modelv1.Result{Outcome: succeeded, OutputsFile: []byte("{pid: 42, api_token: hunter2}")}
	must(a.agents.Report(t.Context(), &agentv1.ReportRequest{Agent: agent.identity, Task: agent.task(create).GetId(), Result: result}))(t)

	described := must(a.Describe(t.Context(), &orchestratorv1.DescribeRequest{Name: shop, ValuesOf: "app_0"}))(t)
	var got []string
	for _, now := range described.GetValues() {
		got = append(got, now.GetTarget().GetCapability()+"."+now.GetTarget().GetName()+" "+value.Describe(now.GetValue()))
	}
	for _, want := range []string{".pid 42", `.state "started"`, ".api_token (sensitive)", ".login (sensitive)", "endpoint.port 81"} {
		if !slices.Contains(got, want) {
			t.Errorf("no %s among %q", want, got)
		}
	}
	if text := described.String(); strings.Contains(text, "hunter2") || slices.Contains(got, ".unset null") {
		t.Errorf("the response is %s", text)
	}
}
