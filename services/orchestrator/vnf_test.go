package orchestrator_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

// hooked has no machines, so that one agent of the orchestrator's pool sees all that runs.
const hooked = `
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_3
dsl_definitions:
  text: &text { type: string, default: unset }
data_types:
  Termination: { properties: { min_graceful_termination_timeout: { type: scalar-unit.time } } }
  Operations: { properties: { terminate: { type: Termination } } }
interface_types:
  Hooks:
    operations: { instantiate_start: {}, instantiate: {}, instantiate_end: {}, scale_start: {}, scale_end: {}, operate_start: {}, operate_end: {}, terminate_start: {}, terminate_end: {} }
node_types:
  tosca.nodes.nfv.VNF:
    derived_from: tosca.nodes.Root
    properties: { descriptor_id: *text, descriptor_version: *text, provider: *text, product_name: *text, software_version: *text, flavour_id: *text,
      lcm_operations_configuration: { type: Operations, default: { terminate: { min_graceful_termination_timeout: 2 m } } } }
    interfaces: { Vnflcm: { type: Hooks } }
topology_template:
  inputs: { size: { type: integer, default: 1 }, password: { type: string, default: none, metadata: { sensitive: "true" } } }
  substitution_mappings: { node_type: tosca.nodes.nfv.VNF, properties: { flavour_id: unset } }
  node_templates:
    vnf:
      type: tosca.nodes.nfv.VNF
      interfaces:
        Vnflcm:
          operations: { instantiate_start: x.sh, instantiate: x.sh, instantiate_end: x.sh, scale_start: x.sh, scale_end: x.sh, operate_start: x.sh, operate_end: x.sh, terminate_start: x.sh, terminate_end: x.sh }
    app:
      type: Root
      interfaces:
        Standard:
          operations:
            configure: { implementation: x.sh, inputs: { SIZE: { get_input: size } } }
            start: x.sh
            stop: x.sh
-- x.sh --
true
`

const stop, configure = "app_0:Standard.stop", "app_0:Standard.configure"

// vnf is an instance of hooked, with the replicas that work on it.
type vnf struct {
	replica
	instance *nfvv1.Instance
	engines  []vnfm.Engine
	agent    puller
}

func newVNF(t *testing.T, embedded bool, replicas int) vnf {
	t.Helper()
	c, v := newCluster(t), vnf{}
	for range replicas {
		v.replica = c.replica(embedded)
		v.engines = append(v.engines, v.service.VNFEngine())
	}
	_, pkg := completetest.Parse(t, txtar.Parse([]byte(hooked)).Files)
	v.instance = &nfvv1.Instance{Project: "default", Id: "1", Package: must(v.service.PutPackage(t.Context(), pkg))(t)}
	v.agent = v.pull("journal", 100)
	return v
}

// work has no shape if size is zero.
func (v vnf) work(id string, operation nfvv1.Operation, size int) vnfm.Work {
	work := vnfm.Work{Instance: v.instance, ID: id, Operation: operation}
	if size > 0 {
		work.Shape = &modelv1.VnfShape{Flavour: "unset", Parameters: must(structpb.NewStruct(map[string]any{"size": size}))(v.T)}
	}
	return work
}

// do has every replica do the work at once, and expects these steps and no others. One with a "!" before it fails.
func (v vnf) do(work vnfm.Work, retry bool, steps ...string) (cause string, last *modelv1.Task) {
	v.Helper()
	var calls sync.WaitGroup
	causes := make([]string, len(v.engines))
	for i, engine := range v.engines {
		calls.Go(func() {
			var err error
			if causes[i], err = engine.Do(v.Context(), work, retry); err != nil || causes[i] != "" && len(steps) > 0 && steps[len(steps)-1][0] != '!' {
				v.Errorf("%s: %q, %v", work.ID, causes[i], err)
				v.agent.disconnect()
			}
		})
	}
	for _, step := range steps {
		id, fails := strings.CutPrefix(step, "!")
		last = v.agent.task(id)
		v.agent.report(last.GetId(), map[bool]modelv1.Outcome{false: succeeded, true: modelv1.Outcome_OUTCOME_FAILED}[fails])
	}
	calls.Wait()
	return causes[0], last
}

func hook(name string) string { return "vnf_0:Vnflcm." + name }

func (v vnf) instantiate(id string) vnfm.Work {
	v.Helper()
	work := v.work(id, nfvv1.Operation_OPERATION_INSTANTIATE, 1)
	v.do(work, false, hook("instantiate_start"), configure, start, hook("instantiate"), hook("instantiate_end"))
	return work
}

func TestAVNFsWorkRunsOnceBetweenItsHooks(t *testing.T) {
	v := newVNF(t, true, 2)
	first := v.instantiate("a")

	scale := v.work("b", nfvv1.Operation_OPERATION_SCALE, 2)
	scale.Request = must(structpb.NewStruct(map[string]any{"type": "SCALE_OUT", "aspectId": "all", "additionalParams": map[string]any{"n": 3}}))(t)
	_, end := v.do(scale, false, hook("scale_start"), configure, hook("scale_end"))
	for input, want := range map[string]string{"type": `"scale_out"`, "aspect": `"all"`, "number_of_steps": "1", "additional_parameters": `{"n":3}`} {
		if got := string(value.AppendJSON(nil, end.GetInputs()[input])); got != want {
			t.Errorf("the hook's %s is %s, want %s", input, got, want)
		}
	}

	halt := v.work("c", nfvv1.Operation_OPERATION_OPERATE, 2)
	halt.Stopped = true
	v.do(halt, false, hook("operate_start"), stop, hook("operate_end"))
	v.do(v.work("d", nfvv1.Operation_OPERATION_OPERATE, 2), false, hook("operate_start"), start, hook("operate_end"))
	halt.ID = "e"
	v.do(halt, false, hook("operate_start"), stop, hook("operate_end"))
	terminate := v.work("f", nfvv1.Operation_OPERATION_TERMINATE, 0)
	v.do(terminate, false, hook("terminate_start"), hook("terminate_end"))
	v.do(first, false)
	v.instantiate("g")

	for _, late := range []vnfm.Work{first, scale, halt, terminate} {
		if cause, _ := v.do(late, true); cause != "" {
			t.Errorf("repeating %s gave %q", late.ID, cause)
		}
	}
	if runs := must(v.Status(t.Context(), &orchestratorv1.StatusRequest{Name: &modelv1.DeploymentName{Name: "vnf-1"}}))(t).GetStatus().GetSummary().GetRun(); runs != 1 {
		t.Errorf("the second deployment has had %d runs", runs)
	}
}

func TestAHookIsToldWhichParametersAreSecret(t *testing.T) {
	v := newVNF(t, true, 1)
	v.instantiate("a")
	scale := v.work("b", nfvv1.Operation_OPERATION_SCALE, 1)
	scale.Request = must(structpb.NewStruct(map[string]any{"additionalParams": map[string]any{"password": "swordfish", "note": "plain"}}))(t)
	_, end := v.do(scale, false, hook("scale_start"), hook("scale_end"))
	if given := end.GetInputs()["additional_parameters"]; !value.Sensitive(value.Lookup(given, "password")) || value.Sensitive(value.Lookup(given, "note")) {
		t.Errorf("got %v", given)
	}
}

func TestAVNFsFailedWorkIsRetriedOrRolledBack(t *testing.T) {
	v := newVNF(t, true, 1)
	v.instantiate("a")
	scale := v.work("b", nfvv1.Operation_OPERATION_SCALE, 2)
	cause, _ := v.do(scale, false, "!"+hook("scale_start"))
	if again, _ := v.do(scale, false); !strings.Contains(cause, hook("scale_start")) || again != cause {
		t.Errorf("the causes are %q and %q", cause, again)
	}
	v.do(scale, true, hook("scale_start"), configure, "!"+hook("scale_end"))
	undo := v.work("b", nfvv1.Operation_OPERATION_SCALE, 1)
	undo.Undo = true
	v.do(undo, false, configure)
}

func TestAVNFTakesOtherWorkAfterSomeIsGivenUp(t *testing.T) {
	v := newVNF(t, true, 1)
	v.instantiate("a")
	v.do(v.work("b", nfvv1.Operation_OPERATION_SCALE, 2), false, "!"+hook("scale_start"))
	halt := v.work("c", nfvv1.Operation_OPERATION_OPERATE, 1)
	halt.Stopped = true
	v.do(halt, false, hook("operate_start"), stop, "!"+hook("operate_end"))
	halt.Stopped, halt.Undo = false, true
	v.do(halt, false, start)
	v.do(v.work("d", nfvv1.Operation_OPERATION_SCALE, 2), false, hook("scale_start"), configure, hook("scale_end"))
}

func TestConfigurablePropertiesAreAppliedAndRolledBack(t *testing.T) {
	v := newVNF(t, true, 1)
	v.instantiate("a")
	modify := v.work("b", nfvv1.Operation_OPERATION_MODIFY_INFO, 1)
	modify.Reconfigures, modify.Shape.ConfigurableProperties = true, must(structpb.NewStruct(map[string]any{"size": 7}))(t)
	if changes, warnings, err := v.engines[0].Preview(t.Context(), modify); len(changes)+len(warnings) > 0 || err != nil {
		t.Errorf("the preview has %v, %q, %v", changes, warnings, err)
	}
	_, applied := v.do(modify, false, "!"+configure)
	modify.Undo, modify.Shape.ConfigurableProperties = true, nil
	_, undone := v.do(modify, false, configure)
	if applied.GetInputs()["SIZE"].GetInteger() != 7 || undone.GetInputs()["SIZE"].GetInteger() != 1 {
		t.Errorf("configure was given %v, and then %v", applied.GetInputs(), undone.GetInputs())
	}
}

func TestAGracefulTimeoutBoundsTakingAVNFOutOfService(t *testing.T) {
	v := newVNF(t, true, 1)
	v.instantiate("a")
	terminate := v.work("b", nfvv1.Operation_OPERATION_TERMINATE, 0)
	terminate.Grace = durationpb.New(time.Minute)
	if _, _, err := v.engines[0].Preview(t.Context(), terminate); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "at least 2m0s") {
		t.Errorf("too short a timeout gave %v", err)
	}
	terminate.Grace = durationpb.New(time.Hour)
	var calls sync.WaitGroup
	calls.Go(func() { v.do(terminate, false) })
	first := v.agent.task(hook("terminate_start"))
	v.agent.report(first.GetId(), modelv1.Outcome_OUTCOME_FAILED)
	if left := first.GetTimeout().AsDuration(); left <= 0 || left > time.Hour {
		t.Errorf("the first hook has %v", left)
	}
	// The app is on none of the VNF's machines.
	for _, step := range []string{stop, hook("terminate_end")} {
		task := v.agent.task(step)
		if v.agent.report(task.GetId(), succeeded); task.GetTimeout() != nil {
			t.Errorf("%s has a timeout", step)
		}
	}
	calls.Wait()

	v.instantiate("c")
	halt := v.work("d", nfvv1.Operation_OPERATION_OPERATE, 1)
	halt.Stopped, halt.Grace = true, durationpb.New(0)
	v.do(halt, false, stop, hook("operate_end"))
}

func TestOnlyItsManagerChangesAVNF(t *testing.T) {
	v, name := newVNF(t, true, 1), &modelv1.DeploymentName{Name: "vnf-1"}
	v.instantiate("a")
	_, changed := v.Change(t.Context(), &changev1.ChangeRequest{Name: name, Kind: &changev1.ChangeRequest_Update{Update: &changev1.Update{}}})
	_, ran := v.OrchestratorServiceClient.Run(t.Context(), &orchestratorv1.RunRequest{Name: name, Workflow: "app:Standard.stop"})
	_, removed := v.Undeploy(t.Context(), &orchestratorv1.UndeployRequest{Name: name})
	for _, err := range []error{changed, ran, removed} {
		if !errors.Is(err, fault.ErrRefused) {
			t.Errorf("got %v, want a refusal", err)
		}
	}
	must(v.Undeploy(t.Context(), &orchestratorv1.UndeployRequest{Name: name, Force: true}))(t)
	v.agent.report(v.agent.task(stop).GetId(), succeeded)
	if cause, _ := v.do(v.work("b", nfvv1.Operation_OPERATION_TERMINATE, 0), false); cause != "" {
		t.Errorf("terminating what is gone gave %q", cause)
	}
}

func TestHooksThatNoAgentWouldRunAreRefused(t *testing.T) {
	v := newVNF(t, false, 1)
	_, _, err := v.engines[0].Preview(t.Context(), v.work("a", nfvv1.Operation_OPERATION_INSTANTIATE, 1))
	if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "--pool orchestrator") {
		t.Errorf("got %v", err)
	}
}
