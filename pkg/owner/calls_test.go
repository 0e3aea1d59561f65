package owner

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/replay"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/store/storetest"
)

var shop = address.Deployment{Project: address.DefaultProject, Name: "shop"}

// cloud holds each call until the test answers it, or its context ends.
type cloud struct {
	Planner
	*testing.T
	server *store.Embedded
	store  *store.Store
	called chan heldCall
}

type heldCall struct {
	ended  <-chan struct{}
	answer chan func() *modelv1.Result
}

func (c *cloud) Call(ctx context.Context, task *modelv1.Task, say func(string)) *modelv1.Result {
	say(fmt.Sprint("attempt ", task.GetId().GetAttempt()))
	call := heldCall{ctx.Done(), make(chan func() *modelv1.Result, 1)}
	c.called <- call
	select {
	case answer := <-call.answer:
		return answer()
	case <-ctx.Done():
		return &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_CANCELLED, Cause: "no answer"}
	}
}

func (h heldCall) succeed() {
	h.answer <- func() *modelv1.Result { return &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_SUCCEEDED} }
}

// deploy begins a run of so many provider steps, each with the given implementation.
func deploy(t *testing.T, steps int, implementation string) (*cloud, *Replica) {
	t.Helper()
	t.Parallel()
	c := &cloud{T: t, called: make(chan heldCall, 2*steps)}
	c.store, c.server = storetest.Open(t)
	var template strings.Builder
	template.WriteString("-- x.sh --\ntrue\n-- service.yaml --\ntosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:\n  node_templates:\n")
	for i := range steps {
		fmt.Fprintf(&template, "    n%d: {type: Root, interfaces: {Standard: {create: {implementation: %s}}}}\n", i, implementation)
	}
	replica := c.replica()
	c.submit(replica, beginning(t, c.store, template.String(), address.Providers))
	return c, replica
}

func (c *cloud) replica() *Replica {
	replica := NewReplica(c.store, c.server.Conn(), c, slog.New(slog.DiscardHandler))
	c.Cleanup(replica.Close)
	return replica
}

func (c *cloud) submit(replica *Replica, input *enginev1.Input) *modelv1.Summary {
	c.Helper()
	reply, err := replica.Submit(c.Context(), shop, input)
	must(c.T, err)
	return reply.GetSummary()
}

func halt(how enginev1.Halt) *enginev1.Input {
	return &enginev1.Input{Kind: &enginev1.Input_Halt{Halt: how}}
}

// await returns the first step once nothing runs and the run is in a state.
func (c *cloud) await(state modelv1.RunState) *modelv1.StepStatus {
	c.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		view, err := replay.Load(c.Context(), c.store, shop)
		must(c.T, err)
		status := view.Deployment.Status()
		if status.GetSummary().GetState() == state && status.GetSummary().GetRunning() == 0 {
			return status.GetSteps()[0]
		}
		if time.Now().After(deadline) {
			c.Fatalf("the run is not %v: %v", state, status)
		}
	}
}

func TestCallsRunTogetherWithinTheirBound(t *testing.T) {
	c, replica := deploy(t, maxCalls+1, "x.sh")
	var held []heldCall
	for range maxCalls {
		held = append(held, <-c.called)
	}
	if running := c.submit(replica, &enginev1.Input{Kind: &enginev1.Input_Resume{Resume: &enginev1.Resume{}}}).GetRunning(); running != maxCalls {
		t.Errorf("%d steps run, want %d", running, maxCalls)
	}
	for _, call := range held {
		call.succeed()
	}
	(<-c.called).succeed()
	c.await(modelv1.RunState_RUN_STATE_SUCCEEDED)
}

func TestNewOwnerRepeatsACallAndKeepsBothOutputs(t *testing.T) {
	c, first := deploy(t, 1, "x.sh")
	call := <-c.called
	first.Close()
	<-call.ended
	c.replica().AdoptOrphans()
	(<-c.called).succeed()
	c.await(modelv1.RunState_RUN_STATE_SUCCEEDED)
	for output, attempt := c.store.Output("uid"), 1; attempt <= 2; attempt++ {
		piece, err := output.Next(t.Context())
		if want := fmt.Sprintln("attempt", attempt); string(piece.GetData()) != want {
			t.Errorf("the output is %q (%v), want %q", piece.GetData(), err, want)
		}
	}
}

func TestInterruptionEndsACallAndResumeRepeatsIt(t *testing.T) {
	for name, adopted := range map[string]bool{"by its owner": false, "by the next": true} {
		t.Run(name, func(t *testing.T) {
			c, replica := deploy(t, 1, "x.sh")
			call := <-c.called
			if adopted {
				replica.Close()
				replica = c.replica()
			}
			c.submit(replica, halt(enginev1.Halt_HALT_INTERRUPT))
			<-call.ended
			if step := c.await(modelv1.RunState_RUN_STATE_INTERRUPTED); step.GetAttempt() != 1 || len(c.called) > 0 {
				t.Errorf("the cloud was called again: %v", step)
			}
			c.submit(replica, &enginev1.Input{Kind: &enginev1.Input_Resume{Resume: &enginev1.Resume{}}})
			(<-c.called).succeed()
			c.await(modelv1.RunState_RUN_STATE_SUCCEEDED)
		})
	}
}

func TestCancelEndsACall(t *testing.T) {
	c, replica := deploy(t, 1, "x.sh")
	<-c.called
	c.submit(replica, halt(enginev1.Halt_HALT_CANCEL))
	if step := c.await(modelv1.RunState_RUN_STATE_CANCELLED); step.GetState() != modelv1.StepState_STEP_STATE_CANCELLED {
		t.Errorf("the step is %v", step)
	}
}

func TestCallEndsWhenTheStoreIsOutOfReach(t *testing.T) {
	c, _ := deploy(t, 1, "x.sh")
	call := <-c.called
	c.server.Conn().Close()
	<-call.ended
}

func TestCallThatTakesTooLongFails(t *testing.T) {
	c, _ := deploy(t, 1, "{primary: x.sh, timeout: 1}")
	if cause := c.await(modelv1.RunState_RUN_STATE_FAILED).GetCause(); cause != "timed out after 1s: no answer" {
		t.Errorf("the cause is %q", cause)
	}
}

func TestCrashOfAProviderFailsOnlyItsStep(t *testing.T) {
	c, _ := deploy(t, 1, "x.sh")
	(<-c.called).answer <- func() *modelv1.Result { panic("an odd answer") }
	if cause := c.await(modelv1.RunState_RUN_STATE_FAILED).GetCause(); !strings.Contains(cause, "crashed") {
		t.Errorf("the cause is %q", cause)
	}
}
