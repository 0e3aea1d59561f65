package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

func appOnAMachine(t *testing.T) *modelv1.Standing {
	t.Helper()
	return deployed(t, txtar.Parse([]byte(`
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_3
interface_types:
  Notes: { operations: { first: {}, last: {} } }
node_types:
  Clerk: { derived_from: tosca.nodes.Root, interfaces: { Notes: { type: Notes } } }
topology_template:
  node_templates:
    server: { type: Compute }
    app:
      type: SoftwareComponent
      requirements: [host: server]
      interfaces: { Standard: { create: x.sh, start: x.sh, stop: x.sh, delete: x.sh } }
    clerk:
      type: Clerk
      interfaces: { Notes: { operations: { first: x.sh, last: x.sh } } }
-- x.sh --
true
`)).Files, &modelv1.PlanOptions{Compute: "sky", Accounts: map[string]string{"sky": "azure"}}, nil)
}

// checkChain expects a plan's operations, each of which waits for the one before it.
func checkChain(t *testing.T, planned *modelv1.Plan, want string) {
	t.Helper()
	var got []string
	previous, after := -1, plan.AfterEach(planned)
	for i, step := range planned.GetSteps() {
		if plan.IsMilestone(step) {
			continue
		}
		if previous >= 0 && !slices.Contains(after[i], previous) {
			t.Errorf("%s does not wait for %s", step.GetId(), planned.GetSteps()[previous].GetId())
		}
		got, previous = append(got, step.GetOperation()), i
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestMachinesStopLastAndStartFirst(t *testing.T) {
	standing := appOnAMachine(t)
	off, _ := plan.Power(standing, false)
	checkChain(t, off, "stop power_off")
	for node := range standing.GetStates() {
		standing.States[node] = modelv1.NodeState_NODE_STATE_STOPPED
	}
	on, _ := plan.Power(standing, true)
	checkChain(t, on, "power_on start")
	teardown, _ := plan.Undeploy(standing)
	plan.Wake(teardown, standing)
	checkChain(t, teardown, "power_on delete delete")
}

func TestAPlanThatIsMadeAgainKeepsItsHooks(t *testing.T) {
	standing := appOnAMachine(t)
	edition := standing.GetEditions()[standing.GetRevision()]
	planned, _ := plan.Deploy(standing.GetModel(), edition.GetPackage(), edition.GetOptions())
	again := proto.CloneOf(planned)
	if diagnostics := plan.Surround(planned, plan.Frame{
		Model: standing.GetModel(), Edition: edition,
		Before: []plan.Hook{{Node: "clerk_0", Interface: "Notes", Operation: "first"}},
		After:  []plan.Hook{{Node: "clerk_0", Interface: "Notes", Operation: "last"}},
	}); len(diagnostics) > 0 {
		t.Fatal(diagnostics)
	}
	checkChain(t, planned, "first create await_agent create start last")
	if plan.KeepHooks(again, planned); !proto.Equal(again, planned) {
		t.Errorf("got %v, want %v", again, planned)
	}
}
