package orchestrator_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

func TestSecretIsInNoNATSMessage(t *testing.T) {
	const secret = "correct-horse-battery-staple"
	c := newCluster(t)
	traffic := must(c.nats.Conn().SubscribeSync(">"))(t)
	a, b := c.replica(false), c.replica(false)
	_, pkg := completetest.Compile(t, txtar.Parse([]byte(`
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  inputs:
    password: {type: string, default: none}
  node_templates:
    app:
      type: Root
      interfaces:
        Standard:
          create: {implementation: x.sh, inputs: {URL: {concat: ["db://", {get_input: password}]}}}
-- x.sh --
true
`)).Files)
	inputs := &modelv1.Inputs{Texts: map[string]string{"password": secret}}
	must(a.Deploy(t.Context(), &orchestratorv1.DeployRequest{Name: shop, Package: pkg, Inputs: inputs}))(t)
	// The task crosses NATS on its way from the owner to the agent's replica.
	agent := b.pull("journal", 1)
	task := agent.task(create)
	if got := task.GetInputs()["URL"].GetText(); got != "db://"+secret {
		t.Errorf("the agent got %q", got)
	}
	agent.report(task.GetId(), modelv1.Outcome_OUTCOME_FAILED)

	for ended := false; !ended; {
		message := must(traffic.NextMsg(time.Minute))(t)
		if strings.Contains(message.Subject, secret) || bytes.Contains(message.Data, []byte(secret)) {
			t.Errorf("the secret is in a message on %s", message.Subject)
		}
		ended = message.Subject == "tutti.events.default.shop" && bytes.Contains(message.Data, []byte("RUN_STATE_FAILED"))
	}
}
